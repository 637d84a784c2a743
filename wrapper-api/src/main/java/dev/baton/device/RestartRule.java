package dev.baton.device;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Decides what becomes of saved work when a job starts again. */
public final class RestartRule {
    private RestartRule() {}

    /**
     * An intact checkpoint.
     *
     * @param identity what it was made from, by name: workunit, state version, sources, inputs and so on
     * @param device the device that wrote it, if it was made on one
     */
    public record Saved(Map<String, String> identity, Optional<Fingerprint> device) {}

    /** What to do with a checkpoint. */
    public enum Action {
        /** Resume, with cached kernels. */
        RESUME,
        /** Compile the kernels for this device, and resume. */
        RECOMPILE,
        /** Discard it. */
        START_OVER
    }

    /**
     * An action and its cause.
     *
     * @param action what to do
     * @param reason why, in words for the log
     */
    public record Decision(Action action, String reason) {}

    /**
     * The GPU of a process task, which may never have been identified.
     *
     * @param type BOINC's name for the vendor, or empty
     * @param number the assigned number
     * @param fingerprint what the device said, if it answered
     */
    public record Seat(String type, int number, Optional<Fingerprint> fingerprint) {
        @Override
        public String toString() {
            return (type + " GPU " + number).strip() + (fingerprint.isPresent() ? ": " + fingerprint.get() : "");
        }
    }

    /** How far one GPU is from another, from nearest to farthest. */
    public enum Change {
        /** As far as can be told, it is the same. */
        NONE,
        /** The same model and driver, under another number. */
        CARD,
        /** The same model with another driver. */
        DRIVER,
        /** Another model, or an unidentified GPU with another type or number. */
        MODEL
    }

    /** Judges an intact checkpoint. A damaged one is passed over, and the one before it is judged. */
    public static Decision decide(Saved saved, Saved now, boolean deviceBound) {
        Set<String> names = new TreeSet<>(saved.identity().keySet());
        names.addAll(now.identity().keySet());
        for (String name : names) {
            if (!Objects.equals(saved.identity().get(name), now.identity().get(name))) {
                return new Decision(Action.START_OVER, "the checkpoint is of another " + name);
            }
        }
        if (saved.device().isEmpty() || now.device().isEmpty()) {
            return deviceBound && saved.device().isPresent() != now.device().isPresent()
                    ? new Decision(Action.START_OVER, "the state is device-bound and only one start has a device")
                    : new Decision(Action.RESUME, "the state is portable");
        }
        Fingerprint before = saved.device().get();
        Fingerprint after = now.device().get();
        if (after.sharesKernelsWith(before)) {
            return new Decision(Action.RESUME, "same model and driver");
        } else if (after.sharesStateWith(before)) {
            return new Decision(Action.RECOMPILE, "same model, new driver");
        }
        return deviceBound
                ? new Decision(Action.START_OVER, "another model or API, and the state is device-bound")
                : new Decision(Action.RECOMPILE, "another model or API, and the state is portable");
    }

    /** Compares a process task's GPUs. Unless both answered through one API, only type and number count. */
    public static Change change(Seat before, Seat after) {
        boolean sameSeat = before.type().equals(after.type()) && before.number() == after.number();
        if (before.fingerprint().isEmpty()
                || after.fingerprint().isEmpty()
                || before.fingerprint().get().api() != after.fingerprint().get().api()) {
            return sameSeat ? Change.NONE : Change.MODEL;
        }
        Fingerprint was = before.fingerprint().get();
        Fingerprint is = after.fingerprint().get();
        if (!is.sharesStateWith(was)) {
            return Change.MODEL;
        } else if (!is.sharesKernelsWith(was)) {
            return Change.DRIVER;
        }
        return sameSeat ? Change.NONE : Change.CARD;
    }
}
