package dev.baton.engine.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchdogTest {
    private static final int BASE = (int) Watchdog.BASE;

    private double running;
    private double wall;
    private boolean hung;
    private Watchdog watchdog = after(0);

    private Watchdog after(int setbacks) {
        return new Watchdog(() -> running, () -> wall, setbacks, seconds -> hung = true);
    }

    /** Lets time pass, and returns whether a hang has been declared. */
    private boolean pass(int seconds, boolean suspended) {
        for (int i = 0; i < seconds; i++) {
            watchdog.check();
            running += suspended ? 0 : 1;
            wall++;
        }
        return hung;
    }

    private void hangsAfter(int seconds) {
        assertThat(pass(seconds, false)).isFalse();
        assertThat(pass(2, false)).isTrue();
    }

    @Test
    void onlyTimeInsideOneCallCounts() {
        assertThat(pass(100 * BASE, false)).isFalse();
        watchdog.enter();
        for (int i = 0; i < 100; i++) {
            pass(BASE / 20, false);
            watchdog.progressed();
        }
        hangsAfter(BASE);
    }

    @Test
    void aSuspensionIsNoHang() {
        watchdog.enter();
        assertThat(pass(100 * BASE, true)).isFalse();
        hangsAfter(BASE);
    }

    @Test
    void aSleepingComputerIsNeitherAHangNorALongKernel() {
        watchdog.enter();
        pass(1, false);
        wall += 100 * BASE;
        pass(1, false);
        watchdog.progressed();
        hangsAfter(BASE);
    }

    @Test
    void workThatHasNeverBeenTimedGetsTenTimesAsLong() {
        watchdog.unfamiliar(true);
        watchdog.enter();
        hangsAfter(10 * BASE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongKernelBecomesNormalEvenIfItRanThroughASuspension(boolean suspended) {
        watchdog.unfamiliar(true);
        watchdog.enter();
        pass(3 * BASE, suspended);
        watchdog.progressed();
        watchdog.unfamiliar(false);
        hangsAfter(30 * BASE);
    }

    @Test
    void eachSetbackDoublesTheLimit() {
        watchdog = after(3);
        watchdog.enter();
        hangsAfter(8 * BASE);
    }
}
