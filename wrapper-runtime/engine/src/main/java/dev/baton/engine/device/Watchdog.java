package dev.baton.engine.device;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/**
 * Notices a driver call, or a wait for the device, that does not end. It counts the job's running time, so neither a
 * suspension nor a sleeping computer looks like a hang.
 */
public final class Watchdog {
    private static final String SETTING = System.getenv("BATON_WATCHDOG_SECONDS");
    /** The seconds for which a driver may take to answer, before allowances. */
    public static final double BASE = SETTING == null ? 120 : Double.parseDouble(SETTING);

    private static final double LENIENCE = 10;

    /** A longer gap between two looks means that the computer slept. */
    private static final double MAX_GAP = 2;

    private final DoubleSupplier clock;
    private final DoubleSupplier wallClock;
    private final double patience;
    private final DoubleConsumer onHang;

    /** Positive during a call, and different for each. */
    private final AtomicLong call = new AtomicLong();

    private long calls;
    private int depth;
    private volatile boolean unfamiliar;
    private long watched;
    private double since;
    private double lastLook;

    /** How long the watched call has taken. Suspensions count here, because the device works on through them. */
    private double taken;

    private double longest;

    /** Each earlier setback doubles the limits, so that work which is only slow gets through in the end. */
    Watchdog(DoubleSupplier clock, DoubleSupplier wallClock, int setbacks, DoubleConsumer onHang) {
        this.clock = clock;
        this.wallClock = wallClock;
        this.onHang = onHang;
        patience = Math.pow(2, setbacks);
    }

    void enter() {
        if (depth++ == 0) {
            call.lazySet(++calls);
        }
    }

    void exit() {
        if (--depth == 0) {
            call.lazySet(0);
        }
    }

    /** The device finished something, so the wait starts anew. */
    void progressed() {
        call.lazySet(depth > 0 ? ++calls : 0);
    }

    /** Says whether the device has work of a kind whose normal time is not known yet. */
    void unfamiliar(boolean value) {
        unfamiliar = value;
    }

    /** Looks from another thread. */
    void check() {
        // Read first, so that work which has just ended is not judged by the limit for what follows it.
        double least = unfamiliar ? LENIENCE * BASE : BASE;
        long now = call.get();
        double time = clock.getAsDouble();
        double wall = wallClock.getAsDouble();
        taken += Math.min(MAX_GAP, wall - lastLook);
        lastLook = wall;
        if (now != watched) {
            longest = watched == 0 ? longest : Math.max(longest, taken);
            watched = now;
            since = time;
            taken = 0;
        } else if (now != 0 && time - since > patience * Math.max(least, LENIENCE * longest)) {
            onHang.accept(time - since);
        }
    }
}
