package dev.baton.rules;

import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import java.time.Duration;
import java.util.Optional;

/**
 * Work that a job has saved.
 *
 * @param gpu the device that made it; empty if it was made on none
 * @param binding which devices can go on with it
 * @param progress how far it has come, from 0 to 1; 0 if the program does not say
 * @param running how long it took to make, which is what losing it costs
 */
public record Work(Optional<Seat> gpu, Binding binding, double progress, Duration running) {
    /** That of a job which has saved nothing. */
    public static final Work NONE = new Work(Optional.empty(), Binding.PORTABLE, 0, Duration.ZERO);

    /** Which devices can go on with saved work. */
    public enum Binding {
        /** Any. A program that Baton cannot see into counts as portable until it refuses a device. */
        PORTABLE,
        /** Those of the same model. */
        MODEL,
        /** Only the card with the same number: the program has refused another of the same model. */
        CARD
    }

    /** The checkpoint of a kernel task or a linked app, which knows its device by the fingerprint alone. */
    public static Work checkpoint(
            Optional<Fingerprint> device, boolean deviceBound, double progress, Duration running) {
        Optional<Seat> gpu = device.isPresent() ? Optional.of(new Seat("", -1, device)) : Optional.empty();
        return new Work(gpu, deviceBound ? Binding.MODEL : Binding.PORTABLE, progress, running);
    }

    /** How far a device is from the one that made this work. */
    public Change changeTo(Optional<Seat> other) {
        if (gpu.isEmpty() || other.isEmpty()) {
            return gpu.isEmpty() && other.isEmpty() ? Change.NONE : Change.MODEL;
        }
        return RestartRule.change(gpu.get(), other.get());
    }

    /** Whether a job on that device may go on with this work. */
    public boolean fits(Optional<Seat> other) {
        return switch (binding) {
            case PORTABLE -> true;
            case MODEL -> changeTo(other) != Change.MODEL;
            case CARD ->
                changeTo(other) != Change.MODEL && gpu.map(Seat::number).equals(other.map(Seat::number));
        };
    }

    /**
     * This work, once its program has refused it on that device. If that is the card which made it, the device is not
     * to blame, and the work still fits.
     */
    public Work refusedOn(Optional<Seat> other) {
        Binding learnt = changeTo(other) == Change.MODEL ? Binding.MODEL : Binding.CARD;
        Work bound = new Work(gpu, learnt, progress, running);
        return fits(other) && !bound.fits(other) ? bound : this;
    }

    /**
     * Whether this work, which was set aside, is worth keeping still: until the current work leads it by a quarter.
     * With no such margin, a job that has equal turns on two GPUs would drop each GPU's work just before its next turn.
     */
    public boolean worthKeepingBeside(Work current) {
        return (progress > 0 || current.progress > 0)
                ? current.progress <= 1.25 * progress
                : current.running.compareTo(running.plus(running.dividedBy(4))) <= 0;
    }

    /** Whether it has come further than the other. */
    public boolean aheadOf(Work other) {
        return progress == other.progress ? running.compareTo(other.running) > 0 : progress > other.progress;
    }
}
