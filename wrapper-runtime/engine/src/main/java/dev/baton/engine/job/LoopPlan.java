package dev.baton.engine.job;

import dev.baton.Phase;
import java.util.List;
import java.util.stream.Collectors;

/** The phases of a job's loop. */
final class LoopPlan {
    private final List<Phase> phases;
    private final String description;

    /** The sum of the weights before each phase, and then of all. */
    private final double[] weightBefore;

    LoopPlan(List<Phase> phases) {
        this.phases = phases;
        weightBefore = new double[phases.size() + 1];
        for (int i = 0; i < phases.size(); i++) {
            weightBefore[i + 1] = weightBefore[i] + phases.get(i).weight();
        }
        if (weightBefore[phases.size()] == 0) {
            throw new IllegalArgumentException("a loop needs a phase with a weight above 0");
        }
        description = plain() ? "" : phases.stream().map(LoopPlan::describe).collect(Collectors.joining(", "));
    }

    List<Phase> phases() {
        return phases;
    }

    /** Whether it is a fixed number of steps and no more. A checkpoint then holds just a step number. */
    boolean plain() {
        return phases.size() == 1 && phases.get(0).kind() == Phase.Kind.STEPS;
    }

    /** All that a saved place depends on, which weights and slice sizes do not. Empty if it is {@link #plain}. */
    String description() {
        return description;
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
        return weightBefore[phase] / weightBefore[phases.size()];
    }
}
