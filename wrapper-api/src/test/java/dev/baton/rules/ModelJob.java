package dev.baton.rules;

import dev.baton.Api;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule.Seat;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Event;
import dev.baton.rules.RecoveryRule.Situation;
import dev.baton.rules.Work.Binding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A job that carries out a rule's actions. It saves whenever it is stopped, so it loses only what the rule gives up. */
final class ModelJob {
    /** The rule of a job that neither waits nor keeps anything. */
    static final Function<Situation, Action> START_OVER_AT_ONCE =
            now -> now.event() == Event.START && now.current().fits(now.host().gpu())
                    ? new RecoveryRule.Resume("it fits")
                    : new RecoveryRule.StartOver("it does not", false);

    /** A GPU whose speed is 1 does one unit of work a second. */
    record Gpu(String model, double speed) {}

    enum Kind {
        PORTABLE,
        /** Declares that it is device-bound, and would compute on any state that it is given. */
        DECLARED,
        /** Declares nothing, and refuses another model's state. */
        REFUSES_MODEL,
        /** Declares nothing, and refuses the state of any other card. */
        REFUSES_CARD
    }

    /** Saved work as the rule sees it, and the models that really computed it. */
    private record Saved(Work work, Set<String> models) {
        static final Saved NONE = new Saved(Work.NONE, Set.of());
    }

    private final Kind kind;
    private final long length;
    private final long deadline;
    private final Function<Situation, Action> rule;
    private Saved current = Saved.NONE;
    private Optional<Saved> setAside = Optional.empty();
    private Waits waits = Waits.NONE;
    private Gpu gpu = new Gpu("", 1);
    private Optional<Seat> seat = Optional.empty();

    double computed;
    boolean mixed;
    boolean furthestWorkDeleted;
    int mostWaits;

    /** The least time that any wait left between the end of its delay and the deadline. */
    long leastTimeAfterWait = Long.MAX_VALUE;

    /** What starting over at once would have thrown away, each time that the job met a GPU that its work did not fit. */
    double atStake;

    int timesWaited;
    int timesWaitingWon;

    ModelJob(Kind kind, long length, long deadline, Function<Situation, Action> rule) {
        this.kind = kind;
        this.length = length;
        this.deadline = deadline;
        this.rule = rule;
    }

    long length() {
        return length;
    }

    static Seat seat(String model, int number) {
        return new Seat("ATI", number, Optional.of(new Fingerprint(Api.OPENCL, "p", model, "", "1", "", "")));
    }

    /** Starts on a GPU. Returns the delay if the job postpones, and else -1. */
    long start(List<Gpu> gpus, int number, long now) {
        List<Seat> others = new ArrayList<>();
        for (int i = 0; i < gpus.size(); i++) {
            others.add(seat(gpus.get(i).model(), i));
        }
        gpu = gpus.get(number);
        seat = Optional.of(others.remove(number));
        Host host = new Host(
                seat, others, true, Instant.ofEpochSecond(now), Optional.of(Duration.ofSeconds(deadline - now)));
        Event event = Event.START;
        for (int attempt = 0; ; attempt++) {
            if (attempt == 4) {
                throw new AssertionError("one start does not come to an end");
            }
            Action action = rule.apply(
                    new Situation(event, current.work(), Optional.empty(), setAside.map(Saved::work), host, waits));
            if (event == Event.REFUSED) {
                current = new Saved(current.work().refusedOn(seat), current.models());
            }
            if (waits.count() == 0 && !current.work().fits(seat)) {
                atStake += current.work().progress() * length;
            }
            if (action instanceof RecoveryRule.Wait wait) {
                timesWaited += waits.count() == 0 ? 1 : 0;
                waits = Waits.decode(wait.waits().encode());
                mostWaits = Math.max(mostWaits, waits.count());
                leastTimeAfterWait = Math.min(
                        leastTimeAfterWait, deadline - now - wait.delay().toSeconds());
                return wait.delay().toSeconds();
            }
            carryOut(action);
            if (!refuses()) {
                timesWaitingWon += waits.count() > 0 ? 1 : 0;
                waits = Waits.NONE;
                return -1;
            }
            event = Event.REFUSED;
        }
    }

    private void carryOut(Action action) {
        double furthest = furthest();
        Saved before = current;
        if (action instanceof RecoveryRule.StartOver over) {
            current = Saved.NONE;
            setAside = over.keepCurrent() ? Optional.of(before) : setAside;
            waits = Waits.NONE;
        } else if (action instanceof RecoveryRule.TakeUp up) {
            current = setAside.orElseThrow();
            setAside = up.keepCurrent() ? Optional.of(before) : Optional.empty();
            waits = Waits.NONE;
        } else if (!(action instanceof RecoveryRule.Resume || action instanceof RecoveryRule.Recompile)) {
            throw new AssertionError("a job with good checkpoints was told to " + action);
        }
        furthestWorkDeleted |= furthest() < furthest;
    }

    private double furthest() {
        return Math.max(
                current.work().progress(),
                setAside.map(saved -> saved.work().progress()).orElse(0.0));
    }

    private boolean refuses() {
        return switch (kind) {
            case PORTABLE, DECLARED -> false;
            case REFUSES_MODEL -> !Set.of(gpu.model()).containsAll(current.models());
            case REFUSES_CARD ->
                current.work().gpu().isPresent() && !current.work().gpu().equals(seat);
        };
    }

    long secondsLeft() {
        return Math.max(1, (long) Math.ceil((1 - current.work().progress()) * length / gpu.speed()));
    }

    void ranFor(long seconds) {
        double done = Math.min(1 - current.work().progress(), seconds * gpu.speed() / length);
        computed += done * length;
        Set<String> models = new HashSet<>(current.models());
        models.add(gpu.model());
        mixed |= kind != Kind.PORTABLE && models.size() > 1;
        Work work = new Work(
                seat,
                kind == Kind.DECLARED ? Binding.MODEL : current.work().binding(),
                current.work().progress() + done,
                current.work().running().plusSeconds(seconds));
        current = new Saved(work, models);
        setAside = setAside.filter(saved -> saved.work().worthKeepingBeside(work));
    }
}
