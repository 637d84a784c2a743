package dev.baton.rules;

import java.time.Duration;
import java.time.Instant;

/**
 * How a job has waited for its GPU since it last made progress. It is stored between starts.
 *
 * @param count how often it has postponed itself
 * @param idle how long the earlier of those waits seem to have left a GPU idle
 * @param since when the last wait began
 * @param delay the delay that the last wait asked for
 */
public record Waits(int count, Duration idle, Instant since, Duration delay) {
    /** Those of a job that is not waiting. */
    public static final Waits NONE = new Waits(0, Duration.ZERO, Instant.EPOCH, Duration.ZERO);

    /** The client looks for a job to start this often, and whenever one exits. */
    static final long SCHEDULING_SECONDS = 60;

    /** How long a client lets a job keep a GPU that an earlier job is waiting for, by default. */
    static final long TIME_SLICE_SECONDS = 3600;

    /** How much later than the client's scheduling a job may come to decide. */
    private static final long START_SECONDS = 10;

    /**
     * The idle time, with the last wait's. A job cannot see the other jobs. But if it is started at the very first
     * scheduling after its delay, a GPU stood free for it; at any other time, another job has just given one up. A
     * delay of hours is asked for only when every GPU is busy.
     */
    Duration idleAt(Instant now) {
        long firstScheduling = (delay.toSeconds() / SCHEDULING_SECONDS + 1) * SCHEDULING_SECONDS;
        long late = Duration.between(since, now).toSeconds() - firstScheduling;
        return count > 0 && delay.toHours() == 0 && late >= -1 && late <= START_SECONDS
                ? idle.plusSeconds(firstScheduling)
                : idle;
    }

    /** Whether the job seems to have been started because another job's time slice was over: no GPU was free. */
    boolean endedWithATimeSlice(Instant now) {
        long late = Duration.between(since, now).toSeconds() - Math.max(delay.toSeconds(), TIME_SLICE_SECONDS);
        return count > 0 && late >= -START_SECONDS && late <= TIME_SLICE_SECONDS + SCHEDULING_SECONDS;
    }

    /** One line of text, for {@link #decode}. */
    public String encode() {
        return count + " " + idle.toSeconds() + " " + since.getEpochSecond() + " " + delay.toSeconds();
    }

    /** Reads what {@link #encode} wrote. Empty text is {@link #NONE}. */
    public static Waits decode(String text) {
        if (text.isEmpty()) {
            return NONE;
        }
        String[] words = text.split(" ", -1);
        return new Waits(
                Integer.parseInt(words[0]),
                Duration.ofSeconds(Long.parseLong(words[1])),
                Instant.ofEpochSecond(Long.parseLong(words[2])),
                Duration.ofSeconds(Long.parseLong(words[3])));
    }
}
