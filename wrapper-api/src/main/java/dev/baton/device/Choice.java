package dev.baton.device;

/** The device rule's answer. */
public sealed interface Choice {
    /** Why, in words for the log. */
    String reason();

    /**
     * The device to run on.
     *
     * @param device the device
     * @param reason where the choice came from
     */
    record Use(DeviceInfo device, String reason) implements Choice {
        /** The log's line for this choice. */
        @Override
        public String toString() {
            return "device: " + device + ", " + reason;
        }
    }

    /**
     * No device may be used.
     *
     * @param kind what stands in the way
     * @param reason the cause
     */
    record Refusal(Kind kind, String reason) implements Choice {}

    /** The kinds of refusal. */
    enum Kind {
        /** The assigned GPU is not there. It may come back, so the job is postponed. */
        MISSING,
        /** Several devices fit the assignment. */
        AMBIGUOUS,
        /** The assigned GPU has none of the APIs that the program can use. */
        UNSUPPORTED,
        /** No GPU was assigned, and no device can stand in. */
        NO_DEVICE
    }
}
