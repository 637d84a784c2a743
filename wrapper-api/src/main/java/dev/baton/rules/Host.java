package dev.baton.rules;

import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.BoincNumbers;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.device.RestartRule.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The computer, as one start of a job finds it.
 *
 * @param gpu the device of this start; empty if it has none
 * @param others the other devices that a later start could be given, under the numbers that would name them
 * @param underClient whether a client hands out the devices, and not a user with {@code --device}
 * @param now the time of day
 * @param timeLeft the time until the work is due, if it has a deadline
 */
public record Host(
        Optional<Seat> gpu, List<Seat> others, boolean underClient, Instant now, Optional<Duration> timeLeft) {
    /** Copies the devices. */
    public Host {
        others = List.copyOf(others);
    }

    /**
     * Describes a start.
     *
     * @param device the device rule's choice; empty if the job uses none, or if its GPU could not be identified
     * @param found every device that the drivers listed
     */
    public static Host of(
            Assignment assignment,
            Optional<DeviceInfo> device,
            List<DeviceInfo> found,
            boolean underClient,
            InitData initData,
            Instant now) {
        boolean byClient = assignment instanceof Assignment.ByClient;
        String type = assignment.gpuType();
        int own = assignment.gpuNumber().orElse(-1);
        List<Seat> others = new ArrayList<>();
        List<List<DeviceInfo>> cards = device.isEmpty() ? List.of() : DeviceRule.cards(found);
        for (int i = 0; i < cards.size(); i++) {
            DeviceInfo first = cards.get(i).get(0);
            if (cards.get(i).contains(device.orElseThrow())) {
                own = own < 0 ? i : own;
            } else if (byClient
                    ? first.gpu() && first.type().equals(device.get().type())
                    : !underClient) {
                // A client moves a job only among one vendor's GPUs, and never changes a project's --device.
                for (DeviceInfo view : cards.get(i)) {
                    others.add(
                            new Seat(type, byClient ? BoincNumbers.of(cards, i) : i, Optional.of(view.fingerprint())));
                }
            }
        }
        Optional<Seat> gpu = device.isEmpty() && own < 0
                ? Optional.empty()
                : Optional.of(new Seat(type, own, device.map(DeviceInfo::fingerprint)));
        long deadline = (long) initData.number("computation_deadline", 0);
        return new Host(
                gpu,
                others,
                underClient,
                now,
                deadline > 0 ? Optional.of(Duration.ofSeconds(deadline - now.getEpochSecond())) : Optional.empty());
    }

    /** The same, with time taken off the deadline for what the job has to do after this work. */
    public Host reserving(Duration later) {
        return new Host(gpu, others, underClient, now, timeLeft.map(left -> left.minus(later)));
    }

    /** Another device of this computer that could go on with the work: the one with the lowest number. */
    Optional<Seat> homeOf(Work work) {
        if (gpu.isPresent() && gpu.get().fingerprint().isEmpty()) {
            // The drivers said nothing, which does not show that the card has gone.
            return work.gpu()
                    .filter(seat ->
                            seat.number() >= 0 && seat.type().equals(gpu.get().type()));
        }
        Optional<Seat> lowest = Optional.empty();
        for (Seat other : others) {
            boolean sameApi = work.gpu()
                    .flatMap(Seat::fingerprint)
                    .map(made -> made.api() == other.fingerprint().orElse(made).api())
                    .orElse(true);
            if (sameApi
                    && work.fits(Optional.of(other))
                    && (lowest.isEmpty() || other.number() < lowest.get().number())) {
                lowest = Optional.of(other);
            }
        }
        return lowest;
    }
}
