package dev.baton.engine.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Clock;
import dev.baton.shims.gpu.GpuContext;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pacer before a simulated card, with simulated time. */
class PacerTest {
    private static final long MICROS = 1000;
    private static final long MILLIS = 1_000_000;

    /** What a launch and a look at a marker cost the host, and by how much a sleep overshoots. */
    private static final long LAUNCH = MICROS;

    private static final long LOOK = 300;
    private static final long OVERSLEEP = 60 * MICROS;

    private final Deque<Long> ends = new ArrayDeque<>();
    private long now;
    private long busyUntil;
    private long busy;
    private int mostQueued;
    private long asleep;
    private int sleeps;
    private int openMarkers;

    private final Pacer pacer = new Pacer(
            this::mark,
            new Watchdog(() -> 0, () -> 0, 0, seconds -> {}),
            new Clock() {
                @Override
                public long nanos() {
                    return now;
                }

                @Override
                public long epochMillis() {
                    return 0;
                }
            },
            nanos -> {
                now += nanos + OVERSLEEP;
                asleep += nanos + OVERSLEEP;
                sleeps++;
            });

    private GpuContext.Marker mark() {
        long end = busyUntil;
        openMarkers++;
        return new GpuContext.Marker() {
            @Override
            public boolean reached() {
                now += LOOK;
                return now >= end;
            }

            @Override
            public void close() {
                openMarkers--;
            }
        };
    }

    private void queue(long nanos) {
        now += LAUNCH;
        busyUntil = Math.max(busyUntil, now) + nanos;
        busy += nanos;
        ends.add(busyUntil);
        ends.removeIf(end -> end <= now);
        mostQueued = Math.max(mostQueued, ends.size());
    }

    private void steps(int count, int launches, long nanos) {
        for (int step = 0; step < count; step++) {
            for (int i = 0; i < launches; i++) {
                queue(nanos);
                if (!pacer.shared()) {
                    pacer.launched();
                }
            }
            if (pacer.wantsStep()) {
                pacer.stepped(() -> false);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "4, 1", "10, 1", "50, 1", "50, 7", "1000, 1", "1000, 5000", "15000, 1", "500000, 1"})
    void theCardIsKeptBusyAndTheQueueShort(long micros, int launches) {
        steps(Math.max(3, 20_000 / launches), launches, micros * MICROS);
        assertThat(busyUntil - now).isLessThanOrEqualTo(100 * MILLIS);
        pacer.drain();
        assertThat((double) busy / now).isGreaterThan(0.98);
        assertThat(mostQueued).isLessThanOrEqualTo(Pacer.MAX_QUEUED);
        assertThat(now).isGreaterThanOrEqualTo(busyUntil);
        assertThat(openMarkers).isZero();
    }

    @Test
    void theHostWakesSeldomBehindLongerKernels() {
        steps(5000, 1, MILLIS);
        assertThat(sleeps / (now / 1e9)).isLessThan(200);
    }

    @Test
    void theHostSleepsBehindAllButTheShortestKernels() {
        steps(5000, 1, 20 * MICROS);
        assertThat((double) asleep / now).isGreaterThan(0.9);
    }

    @Test
    void quickStepsThatTurnSlowLeaveLittleInTheQueue() {
        steps(20_000, 1, MICROS);
        for (int step = 0; step < 300; step++) {
            steps(1, 1, 100 * MILLIS);
            assertThat(busyUntil - now).isLessThanOrEqualTo(Pacer.MAX_QUEUED * 100 * MILLIS);
        }
        assertThat(busyUntil - now).isLessThan(200 * MILLIS);
    }

    @Test
    void aStopEndsTheWaitForALongStep() {
        queue(60_000 * MILLIS);
        pacer.launched();
        pacer.stepped(() -> now > 1000 * MILLIS);
        assertThat(now).isLessThan(1100 * MILLIS);
        assertThat(pacer.stalledSeconds()).isBetween(0.9, 1.1);
    }

    @Test
    void workQueuedThroughRawHandlesIsPacedAndWaitedFor() {
        pacer.share();
        steps(2000, 3, MILLIS);
        assertThat(busyUntil - now).isLessThan(100 * MILLIS);
        assertThat((double) busy / busyUntil).isGreaterThan(0.98);
        pacer.drain();
        queue(50 * MILLIS);
        pacer.drain();
        assertThat(now).isGreaterThanOrEqualTo(busyUntil);
    }
}
