package dev.baton.engine.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Clock;
import dev.baton.shims.gpu.GpuContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

    private long spun;

    private final Pacer pacer = new Pacer(
            new Pacer.Queue() {
                @Override
                public GpuContext.Marker mark() {
                    return PacerTest.this.mark();
                }

                @Override
                public void finish() {
                    spun += Math.max(0, busyUntil - now);
                    now = Math.max(now, busyUntil);
                }

                @Override
                public void sleep(long nanos) {
                    now += nanos + OVERSLEEP;
                    asleep += nanos + OVERSLEEP;
                    sleeps++;
                }

                @Override
                public void repair() {}
            },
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
                    pacer.launched(0);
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

    /** Launches a kernel of this kind, and waits for it as a read does. */
    private void launchAndWait(int kind, long nanos) {
        queue(nanos);
        pacer.launched(kind);
        pacer.drain();
        assertThat(now).isGreaterThanOrEqualTo(busyUntil);
        if (pacer.wantsStep()) {
            pacer.stepped(() -> false);
        }
    }

    @ParameterizedTest
    @CsvSource({"25, 0.95", "250, 0.99"})
    void aShortWaitCostsNoSleep(long micros, double busyShare) {
        for (int step = 0; step < 2000; step++) {
            // Now and then the computer holds one up.
            launchAndWait(0, (step % 500 == 100 ? 5000 : micros) * MICROS);
        }
        assertThat((double) busy / now).isGreaterThan(busyShare);
    }

    @ParameterizedTest
    @CsvSource({"1, 0.93, 1.6", "8, 0.98, 6", "100, 0.98, 20"})
    void aLongWaitIsSleptThrough(long millis, double busyShare, double sleepsEach) {
        for (int step = 0; step < 500; step++) {
            launchAndWait(0, millis * MILLIS);
        }
        assertThat(spun).isZero();
        assertThat((double) busy / now).isGreaterThan(busyShare);
        assertThat(sleeps / 500.0).isLessThan(sleepsEach);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 0.3, 0.6})
    void stepsOfUnevenLengthLeaveTheCardLittleIdleTime(double spread) {
        Random random = new Random(1);
        for (int step = 0; step < 500; step++) {
            launchAndWait(0, (long) (12 * MILLIS * (1 + spread * random.nextDouble(-1, 1))));
        }
        assertThat((double) busy / now).isGreaterThan(0.97);
        assertThat(sleeps / (now / 1e9)).isLessThan(2000);
    }

    @Test
    void longAndShortKernelsInTurnAreToldApart() {
        for (int step = 0; step < 500; step++) {
            launchAndWait(1, 25 * MICROS);
            launchAndWait(2, 5 * MILLIS);
        }
        assertThat((double) busy / now).isGreaterThan(0.97);
        assertThat((double) spun / now).isLessThan(0.01);
    }

    @Test
    void aKernelOfUnforeseeableLengthSpinsLittle() {
        Random random = new Random(1);
        for (int step = 0; step < 5000; step++) {
            launchAndWait(0, random.nextInt(4) == 0 ? 20 * MILLIS : 25 * MICROS);
        }
        assertThat((double) spun / now).isLessThan(0.02);
        assertThat((double) busy / now).isGreaterThan(0.7);
    }

    @Test
    void aKernelThatTurnsQuickIsSoonWaitedForQuickly() {
        for (int step = 0; step < 20; step++) {
            launchAndWait(0, 8 * MILLIS);
        }
        long turned = now;
        for (int step = 0; step < 1000; step++) {
            launchAndWait(0, 25 * MICROS);
        }
        assertThat(now - turned).isLessThan(100 * MILLIS);
    }

    @Test
    void aMarkIsWaitedForWhileLaterWorkRuns() {
        queue(30 * MILLIS);
        pacer.launched(0);
        Pacer.Batch first = pacer.mark();
        queue(30 * MILLIS);
        pacer.launched(0);
        pacer.mark();
        assertThat(pacer.await(first)).isBetween(30 * MILLIS, 33 * MILLIS);
        assertThat(now).isLessThan(busyUntil);
    }

    @Test
    void aLaunchIsTimedClosely() {
        for (long nanos : new long[] {30 * MICROS, 700 * MICROS, 50 * MILLIS}) {
            long timed = pacer.time(() -> {
                queue(nanos);
                pacer.launched(0);
            });
            assertThat(timed).isBetween(nanos, Math.max(nanos + 100 * MICROS, nanos + nanos / 50));
        }
    }

    @Test
    void aStopEndsTheWaitForALongStep() {
        queue(60_000 * MILLIS);
        pacer.launched(0);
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
