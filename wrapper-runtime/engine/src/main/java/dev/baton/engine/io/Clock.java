package dev.baton.engine.io;

/** The time. Logic is handed one, so that its tests need not wait. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long epochMillis() {
            return System.currentTimeMillis();
        }
    };

    /** Nanoseconds from an arbitrary moment. It never goes back. */
    long nanos();

    /** The calendar's time, which the volunteer can change. */
    long epochMillis();
}
