package dev.baton;

/**
 * One line for the volunteer.
 *
 * @param text what to say
 * @param notice whether the client shows it as a notice, and not only in its event log
 */
public record Message(String text, boolean notice) {
    /** A line for the client's event log. */
    public static Message of(String text) {
        return new Message(text, false);
    }

    /** A notice, for something that the volunteer can put right. */
    public static Message notice(String text) {
        return new Message(text, true);
    }
}
