package dev.baton.rules;

import static dev.baton.rules.ModelJob.seat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Api;
import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceInfo;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule.Seat;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Event;
import dev.baton.rules.RecoveryRule.Fail;
import dev.baton.rules.RecoveryRule.GoBack;
import dev.baton.rules.RecoveryRule.Recompile;
import dev.baton.rules.RecoveryRule.Resume;
import dev.baton.rules.RecoveryRule.Situation;
import dev.baton.rules.RecoveryRule.StartOver;
import dev.baton.rules.RecoveryRule.TakeUp;
import dev.baton.rules.RecoveryRule.Wait;
import dev.baton.rules.Work.Binding;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import net.jqwik.api.Example;

class RecoveryRuleTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_000_000);
    private static final DeviceInfo KESTREL = device("Kestrel", "AMD", 0, 0);
    private static final DeviceInfo OSPREY = device("Osprey", "AMD", 0, 1);
    private static final DeviceInfo MERLIN = device("Merlin", "Intel", 1, 0);
    private static final List<DeviceInfo> ALL = List.of(KESTREL, OSPREY, MERLIN);
    private static final Assignment GPU_0 = new Assignment.ByClient("ATI", 0, OptionalInt.of(0), true, List.of(), "");
    private static final Host ON_KESTREL = onKestrel(ALL, InitData.NONE, NOW);

    @Example
    void workThatFitsResumes() {
        assertThat(start(bound(KESTREL, 0.5, 600), ON_KESTREL)).isInstanceOf(Resume.class);
        assertThat(start(Work.NONE, ON_KESTREL)).isInstanceOf(Resume.class);
        Work portable = Work.checkpoint(Optional.of(OSPREY.fingerprint()), false, 0.5, Duration.ofHours(1));
        assertThat(start(portable, ON_KESTREL)).isInstanceOf(Recompile.class);
    }

    @Example
    void boundWorkWaitsAndNamesItsGpu() {
        Wait wait = (Wait) start(bound(OSPREY, 0.5, 600), ON_KESTREL);
        assertThat(wait.delay()).hasSeconds(68);
        assertThat(wait.reason())
                .isEqualTo("Waiting for GPU 1 (Osprey), to keep 10 min of work that cannot move to another GPU");
    }

    @Example
    void itStartsOverWhenWaitingIsPointless() {
        InitData soon = new InitData(Map.of("computation_deadline", "1001500.5"), "");
        assertStartsOver(start(bound(OSPREY, 0.5, 30), ON_KESTREL), "too little");
        assertStartsOver(start(bound(MERLIN, 0.5, 600), ON_KESTREL), "no GPU that fits");
        assertStartsOver(
                start(bound(OSPREY, 0.5, 600), onKestrel(List.of(KESTREL), InitData.NONE, NOW)), "no GPU that fits");
        assertStartsOver(start(bound(OSPREY, 0.5, 600), onKestrel(ALL, soon, NOW)), "deadline");
    }

    @Example
    void itWaitsMoreOftenForMoreWorkAndLessOftenWhileAGpuIsIdle() {
        assertThat(List.of(waits(70, false), waits(3600, false), waits(864_000, false)))
                .containsExactly(5, 16, RecoveryRule.MOST_WAITS);
        assertThat(waits(100, true)).isEqualTo(1);
        assertThat(waits(3600, true)).isBetween(5, 10);
    }

    @Example
    void whileLongJobsHoldEveryGpuItComesBackAfterTheirTimeSlice() {
        Work work = bound(OSPREY, 0.5, 6000);
        Waits waits = ((Wait) start(work, ON_KESTREL)).waits();
        Host anHourLater = onKestrel(ALL, InitData.NONE, NOW.plusSeconds(3630));
        Wait wait = (Wait) RecoveryRule.decide(Situation.atStart(work, Optional.empty(), anHourLater, waits));
        assertThat(wait.delay()).isBetween(Duration.ofMinutes(61), Duration.ofMinutes(70));
    }

    @Example
    void withNoClientItNamesTheDeviceOnceAndThenStartsOver() {
        Host host = Host.of(new Assignment.Free(""), Optional.of(KESTREL), ALL, false, InitData.NONE, NOW);
        Work work = bound(MERLIN, 0.5, 600);
        Wait wait = (Wait) start(work, host);
        assertThat(wait.reason()).startsWith("Use --device 2 to keep 10 min");
        assertStartsOver(
                RecoveryRule.decide(Situation.atStart(work, Optional.empty(), host, wait.waits())), "--device 2");
    }

    @Example
    void setAsideWorkIsTakenUpAndTheFurthestWorkIsKept() {
        Optional<Work> own = Optional.of(bound(KESTREL, 0.5, 600));
        assertThat(start(Work.NONE, own)).isInstanceOf(TakeUp.class);
        assertThat(((TakeUp) start(bound(OSPREY, 0.2, 900), own)).keepCurrent()).isFalse();
        assertThat(((TakeUp) start(bound(OSPREY, 0.51, 900), own)).keepCurrent())
                .isTrue();
        assertThat(start(bound(OSPREY, 0.9, 900), own)).isInstanceOf(Wait.class);
        assertThat(((StartOver) start(bound(OSPREY, 0.1, 9), Optional.of(bound(MERLIN, 0.5, 600)))).keepCurrent())
                .isFalse();
    }

    @Example
    void aRefusalBlamesTheGpuIfThatChangedAndElseTheCheckpoint() {
        Work own = opaque(seat("Kestrel", 0));
        assertThat(after(Event.REFUSED, opaque(seat("Osprey", 1)), Optional.empty()))
                .isInstanceOf(Wait.class);
        assertThat(after(Event.REFUSED, opaque(seat("Osprey", 1)), Optional.of(own)))
                .isInstanceOf(GoBack.class);
        assertThat(after(Event.REFUSED, own, Optional.of(own))).isInstanceOf(GoBack.class);
        assertThat(after(Event.REFUSED, own, Optional.empty()))
                .isEqualTo(new StartOver("the newest checkpoint is unusable", false));
        assertThat(after(Event.FAILED, own, Optional.of(own))).isInstanceOf(Fail.class);
        assertThat(opaque(seat("Kestrel", 1)).refusedOn(own.gpu()).binding()).isEqualTo(Binding.CARD);
    }

    @Example
    void driversThatSayNothingDoNotShowThatTheCardHasGone() {
        Host blind = Host.of(GPU_0, Optional.empty(), List.of(), true, InitData.NONE, NOW);
        assertThat(start(opaque(seat("Osprey", 1)).refusedOn(blind.gpu()), blind))
                .isInstanceOf(Wait.class);
    }

    /** How often a job waits that always gets the wrong GPU: soon after each wait, or when its delay has run out. */
    private static int waits(long stake, boolean idle) {
        Waits waits = Waits.NONE;
        Instant now = NOW;
        while (RecoveryRule.decide(Situation.atStart(
                        bound(OSPREY, 0.5, stake), Optional.empty(), onKestrel(ALL, InitData.NONE, now), waits))
                instanceof Wait wait) {
            waits = wait.waits();
            now = now.plusSeconds(idle ? 60 * wait.delay().toMinutes() + 62 : 20);
        }
        return waits.count();
    }

    private static void assertStartsOver(Action action, String because) {
        assertThat(((StartOver) action).keepCurrent()).isTrue();
        assertThat(action.reason()).contains(because);
    }

    private static Action start(Work work, Host host) {
        return RecoveryRule.decide(Situation.atStart(work, Optional.empty(), host, Waits.NONE));
    }

    private static Action start(Work work, Optional<Work> setAside) {
        return RecoveryRule.decide(Situation.atStart(work, setAside, ON_KESTREL, Waits.NONE));
    }

    private static Action after(Event event, Work work, Optional<Work> earlier) {
        return RecoveryRule.decide(new Situation(event, work, earlier, Optional.empty(), ON_KESTREL, Waits.NONE));
    }

    private static Host onKestrel(List<DeviceInfo> found, InitData initData, Instant now) {
        return Host.of(GPU_0, Optional.of(KESTREL), found, true, initData, now);
    }

    private static Work bound(DeviceInfo device, double progress, long seconds) {
        return Work.checkpoint(Optional.of(device.fingerprint()), true, progress, Duration.ofSeconds(seconds));
    }

    private static Work opaque(Seat gpu) {
        return new Work(Optional.of(gpu), Binding.PORTABLE, 0.5, Duration.ofMinutes(10));
    }

    private static DeviceInfo device(String model, String vendor, int platform, int index) {
        return new DeviceInfo(
                new Fingerprint(Api.OPENCL, "p", model, "", "1", "", ""), true, vendor, platform, index, 1, 1);
    }
}
