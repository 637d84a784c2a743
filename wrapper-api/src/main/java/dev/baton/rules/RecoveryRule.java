package dev.baton.rules;

import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides how a job goes on from its saved work, and takes the first way that works: resume, go back to the checkpoint
 * before, wait for the right GPU, start over, fail. Process tasks, kernel tasks and linked apps all follow it.
 */
public final class RecoveryRule {
    /** With no more than this at stake, a job does not wait: a client takes a minute to start it again. */
    public static final Duration LITTLE = Duration.ofSeconds(45);

    /** No job waits more often than this with no progress. A client aborts a job at 100 postponements. */
    public static final int MOST_WAITS = 24;

    private static final int FEWEST_WAITS = 5;
    private static final long LONGEST_BACKOFF_MINUTES = 30;
    private static final long LONGEST_DELAY_HOURS = 6;

    /** Delays that differ by this much end at different schedulings of the client. */
    private static final long TURN_SECONDS = Waits.SCHEDULING_SECONDS + 5;

    private RecoveryRule() {}

    /** What has just happened. */
    public enum Event {
        /** The job is starting, and has not tried its saved work yet. */
        START,
        /** The saved work was tried and did not do: it is damaged, or its program failed with no new progress. */
        REFUSED,
        /** The program failed although it had begun afresh, or had made progress. */
        FAILED
    }

    /**
     * All that the rule knows.
     *
     * @param current the newest saved work, or {@link Work#NONE}
     * @param earlier the checkpoint before it, if one was kept
     * @param setAside another GPU's work, kept when the job started over
     */
    public record Situation(
            Event event, Work current, Optional<Work> earlier, Optional<Work> setAside, Host host, Waits waits) {
        /** A job that is starting. */
        public static Situation atStart(Work current, Optional<Work> setAside, Host host, Waits waits) {
            return new Situation(Event.START, current, Optional.empty(), setAside, host, waits);
        }
    }

    /** What to do. */
    public sealed interface Action {
        /** Why, in words for the log. */
        String reason();
    }

    /** Go on with the current work. */
    public record Resume(String reason) implements Action {}

    /** Compile the kernels for this device, and go on with the current work. */
    public record Recompile(String reason) implements Action {}

    /** Give up the current work, and go on from the checkpoint before it. */
    public record GoBack(String reason) implements Action {}

    /**
     * Leave all saved work as it is, and postpone the job.
     *
     * @param reason a sentence for the volunteer
     * @param waits what to store, and pass in at the next start
     */
    public record Wait(Duration delay, String reason, Waits waits) implements Action {}

    /**
     * Go on with the work that was set aside.
     *
     * @param keepCurrent whether the current work is set aside in its place, and not deleted
     */
    public record TakeUp(String reason, boolean keepCurrent) implements Action {}

    /**
     * Begin again.
     *
     * @param keepCurrent whether the current work is set aside, in place of any that already is; if not, it is deleted
     *     and what was set aside stays
     */
    public record StartOver(String reason, boolean keepCurrent) implements Action {}

    /** Give the job up. */
    public record Fail(String reason) implements Action {}

    /** Decides. The same situation always gives the same action. */
    public static Action decide(Situation now) {
        Optional<Seat> here = now.host().gpu();
        if (now.event() == Event.FAILED) {
            return new Fail("the failure does not come from saved work");
        }
        Work current = now.event() == Event.REFUSED ? now.current().refusedOn(here) : now.current();
        Optional<Work> usable =
                now.setAside().isPresent() && now.setAside().get().fits(here) ? now.setAside() : Optional.empty();
        if (!current.fits(here)) {
            Optional<Work> own = now.earlier().filter(work -> work.changeTo(here) == Change.NONE);
            if (own.isPresent() && stake(current, own.get()).compareTo(LITTLE) <= 0) {
                return new GoBack("the newest checkpoint is another GPU's, and the one before is nearly as far");
            }
            return displaced(now, current, usable);
        }
        Optional<Work> best = now.event() == Event.START ? Optional.of(current) : now.earlier();
        if (usable.isPresent() && (best.isEmpty() || usable.get().aheadOf(best.get()))) {
            return new TakeUp("this GPU's own work was set aside, and is ahead", false);
        } else if (now.event() == Event.START) {
            return resume(current, here);
        }
        String reason = "the newest checkpoint is unusable";
        return best.isPresent() && best.get().fits(here) ? new GoBack(reason) : new StartOver(reason, false);
    }

    private static Action resume(Work work, Optional<Seat> here) {
        if (work.gpu().isEmpty() || here.isEmpty()) {
            return new Resume("the state is portable");
        }
        return switch (work.changeTo(here)) {
            case NONE, CARD -> new Resume("same model and driver");
            case DRIVER -> new Recompile("same model, new driver");
            case MODEL -> new Recompile("another model or API, and the state is portable");
        };
    }

    /** The current work needs another device. {@code usable} is set-aside work that this one could go on with. */
    private static Action displaced(Situation now, Work current, Optional<Work> usable) {
        Host host = now.host();
        Optional<Seat> home = host.homeOf(current);
        Duration stake = stake(current, usable.orElse(Work.NONE));
        Duration idle = now.waits().idleAt(host.now());
        String obstacle;
        if (home.isEmpty()) {
            obstacle = "no GPU that fits it can be had";
        } else if (stake.compareTo(LITTLE) <= 0) {
            obstacle = "too little is at stake to wait";
        } else {
            Duration longer = delayWhileBusy(home.get(), now.waits());
            Duration delay = now.waits().endedWithATimeSlice(host.now()) && leavesTime(host, current, longer)
                    ? longer
                    : delay(home.get(), idle);
            int count = now.waits().count();
            if (count >= (host.underClient() ? waitsFor(stake) : 1) || idle.compareTo(stake) >= 0) {
                obstacle = "its GPU did not come in " + count + (count == 1 ? " wait" : " waits");
            } else if (!leavesTime(host, current, delay)) {
                obstacle = "the deadline is too near to wait";
            } else {
                return new Wait(delay, plea(host, home.get(), stake), new Waits(count + 1, idle, host.now(), delay));
            }
        }
        String reason = mismatch(current, host.gpu()) + "; " + obstacle
                + (home.isPresent() && !host.underClient()
                        ? " (--device " + home.get().number() + " would keep the work)"
                        : "");
        boolean keep = current.aheadOf(now.setAside().orElse(Work.NONE));
        return usable.isPresent() ? new TakeUp(reason, keep) : new StartOver(reason, keep);
    }

    private static String mismatch(Work work, Optional<Seat> here) {
        if (work.gpu().isEmpty() || here.isEmpty()) {
            return "the state is device-bound and only one start has a device";
        }
        return work.changeTo(here) == Change.MODEL
                ? "another model or API, and the state is device-bound"
                : "another card, and the state is bound to its card";
    }

    /** The running time that would be done twice, if the job went on from the other work. */
    private static Duration stake(Work work, Work other) {
        if (work.progress() > 0) {
            double share = Math.max(0, 1 - other.progress() / work.progress());
            return Duration.ofMillis((long) (share * work.running().toMillis()));
        }
        return work.aheadOf(other) ? work.running().minus(other.running()) : Duration.ZERO;
    }

    /** Two more waits for each doubling of the stake. */
    private static int waitsFor(Duration stake) {
        double doublings = Math.log(Math.max(1, stake.toSeconds() / 60.0)) / Math.log(2);
        return Math.min(MOST_WAITS, FEWEST_WAITS + (int) (2 * doublings));
    }

    /**
     * A client gives a job the lowest free number, so waiting jobs must come back in the order of the numbers that they
     * want, a scheduling period apart. A job that keeps finding the wrong GPU free waits longer each time, which lets
     * the client fetch other work for that GPU.
     */
    private static Duration delay(Seat home, Duration idle) {
        long backoffMinutes = Math.min(idle.toMinutes() / 2, LONGEST_BACKOFF_MINUTES);
        return Duration.ofSeconds(3 + TURN_SECONDS * home.number()).plusMinutes(backoffMinutes);
    }

    /**
     * The delay while long jobs hold every GPU. With a short one, all waiting jobs would push those out together at the
     * end of each time slice, and be swapped again. So they come back after the slice, one at a time and in another
     * order at each try. The delay grows, as it costs nothing: the end of any job cancels it.
     */
    private static Duration delayWhileBusy(Seat home, Waits waits) {
        int place = (home.number() + 1) * (waits.count() + 1) % 7;
        return Duration.ofHours(Math.min(LONGEST_DELAY_HOURS, waits.delay().toHours() + 1))
                .plusSeconds(TURN_SECONDS * (1 + place));
    }

    /**
     * Whether all the work could still be done again after one more wait. Another job may hold the GPU meanwhile, and
     * this GPU may be half as fast. Work that does not report its progress is taken to be half done.
     */
    private static boolean leavesTime(Host host, Work work, Duration delay) {
        long whole =
                (long) (work.running().toSeconds() / (work.progress() > 0 ? Math.max(1e-6, work.progress()) : 0.5));
        long needed =
                delay.toSeconds() + Waits.SCHEDULING_SECONDS + Math.min(whole, Waits.TIME_SLICE_SECONDS) + 2 * whole;
        return host.timeLeft().isEmpty() || needed <= host.timeLeft().get().toSeconds();
    }

    private static String plea(Host host, Seat home, Duration stake) {
        String gpu = "GPU " + home.number()
                + home.fingerprint()
                        .map(Fingerprint::model)
                        .map(model -> " (" + model + ")")
                        .orElse("");
        long minutes = Math.max(1, Math.round(stake.toSeconds() / 60.0));
        String work = minutes < 120 ? minutes + " min" : minutes / 60 + " h";
        return host.underClient()
                ? "Waiting for " + gpu + ", to keep " + work + " of work that cannot move to another GPU"
                : "Use --device " + home.number() + " to keep " + work + " of work that needs " + gpu
                        + ". Started here once more, the job sets that work aside";
    }
}
