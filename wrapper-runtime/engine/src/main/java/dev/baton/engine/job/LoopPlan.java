package dev.baton.engine.job;

import dev.baton.Phase;
import java.util.List;
import java.util.stream.Collectors;

/** The phases of a job's loop. */
record LoopPlan(List<Phase> phases) {
    LoopPlan {
        if (phases.stream().noneMatch(phase -> phase.weight() > 0)) {
            throw new IllegalArgumentException("a loop needs a phase with a weight above 0");
        }
    }

    /** Whether it is a fixed number of steps and no more. A checkpoint then holds just a step number. */
    boolean plain() {
        return phases.size() == 1 && phases.get(0).kind() == Phase.Kind.STEPS;
    }

    /** All that a saved place depends on, which weights and slice sizes do not. Empty if it is {@link #plain}. */
    String description() {
        return plain() ? "" : phases.stream().map(LoopPlan::describe).collect(Collectors.joining(", "));
    }

    private static String describe(Phase phase) {
        return switch (phase.kind()) {
            case STEPS -> (phase.last() + 1) + " steps";
            case UNTIL -> "up to " + (phase.last() + 1) + " steps";
            case RANGE -> Long.toUnsignedString(phase.first()) + " to " + Long.toUnsignedString(phase.last());
        };
    }

    /** The fraction of the job that is done when this many phases are. */
    double shareBefore(int phase) {
        return weight(phases.subList(0, phase)) / weight(phases);
    }

    private static double weight(List<Phase> some) {
        return some.stream().mapToDouble(Phase::weight).sum();
    }
}
