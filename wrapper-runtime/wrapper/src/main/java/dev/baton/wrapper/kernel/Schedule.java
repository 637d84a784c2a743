package dev.baton.wrapper.kernel;

import dev.baton.Phase;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.Interval;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Range;
import dev.baton.wrapper.jobxml.KernelSpec.Steps;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The values that {@code STEP}, or {@code FROM} and {@code COUNT}, take as a task runs. */
public final class Schedule {
    /** Launches over which one name runs through some values, while others stay fixed. */
    record Span(String variable, Interval values, Map<String, BigInteger> fixed) {}

    private final KernelSpec.Extent extent;
    private final Plan plan;

    /** Each is empty if its launches use no such name, never run, or depend on a value that is not at hand. */
    final List<Span> setup = new ArrayList<>();

    final List<Span> step = new ArrayList<>();
    final List<Span> finish = new ArrayList<>();
    private BigInteger multiple = BigInteger.ONE;

    Schedule(KernelSpec spec, Plan plan) {
        extent = spec.extent();
        this.plan = plan;
        if (extent instanceof Steps steps) {
            addSteps(steps);
        } else {
            addSlices((Range) extent, KernelSpec.launches(spec.step()));
        }
    }

    private void addSteps(Steps steps) {
        Optional<BigInteger> every = steps.stop().flatMap(stop -> plan.value(stop.every()));
        setup.add(new Span(KernelSpec.STEP, Interval.of(0, 0), Map.of()));
        Optional<BigInteger> count = plan.value(steps.count());
        if (count.isPresent()) {
            long last = count.get().longValue();
            if (last > 0) {
                step.add(new Span(KernelSpec.STEP, Interval.of(0, last - 1), Map.of()));
            }
            long soonest = Math.min(last, every.map(BigInteger::longValue).orElse(last));
            finish.add(new Span(KernelSpec.STEP, Interval.of(soonest, last), Map.of()));
        }
    }

    private void addSlices(Range range, List<Launch> launches) {
        Optional<BigInteger> first = plan.value(range.first());
        Optional<BigInteger> last = plan.value(range.last());
        Optional<BigInteger> wanted = multiple(range, launches);
        if (first.isEmpty() || last.isEmpty() || wanted.isEmpty()) {
            return;
        }
        multiple = wanted.get();
        BigInteger most = range.most().flatMap(plan::value).orElse(KernelSpec.SIZES.most());
        if (last.get().compareTo(first.get()) < 0) {
            throw KernelSpec.error(
                    range.line(),
                    "the range has no numbers: its first is " + range.first().describe(plan.values())
                            + ", and its last " + range.last().describe(plan.values()));
        } else if (multiple.compareTo(most) > 0) {
            throw KernelSpec.error(range.line(), "no slice can be a multiple of " + multiple + " and at most " + most);
        }
        // The smallest slices: whole multiples, and what is left at the end.
        BigInteger end = last.get().add(BigInteger.ONE);
        BigInteger rest = end.subtract(first.get()).mod(multiple);
        BigInteger lastWhole = end.subtract(rest).subtract(multiple);
        if (lastWhole.compareTo(first.get()) >= 0) {
            step.add(slices(new Interval(first.get(), lastWhole), multiple));
        }
        if (rest.signum() > 0) {
            step.add(slices(Interval.only(end.subtract(rest)), rest));
        }
    }

    private static Span slices(Interval from, BigInteger count) {
        return new Span(KernelSpec.FROM, from, Map.of(KernelSpec.COUNT, count));
    }

    /** A launch with a work item for each number needs slices that are whole work-groups. */
    private Optional<BigInteger> multiple(Range range, List<Launch> launches) {
        Optional<BigInteger> least = plan.value(range.multiple());
        for (Launch launch : launches) {
            for (int axis = 0; axis < launch.local().size() && !launch.roundUp(); axis++) {
                Expression local = launch.local().get(axis);
                if (launch.global().get(axis).is(KernelSpec.COUNT) && !Plan.varies(local)) {
                    Optional<BigInteger> group = plan.value(local);
                    least = least.flatMap(
                            other -> group.map(size -> size.multiply(other).divide(size.gcd(other))));
                }
            }
        }
        return least;
    }

    /** The range, in slices that are small enough for each of these numbers to fit its use. */
    Phase range(Range range, List<Expression> uses, Phase.Slice slice) {
        Map<String, BigInteger> values = plan.values();
        Phase phase = Phase.range(
                        range.first().value(values).longValue(),
                        range.last().value(values).longValue(),
                        slice)
                .multipleOf(multiple.longValue());
        long multiples =
                range.most().flatMap(plan::value).map(BigInteger::longValue).orElse(phase.most()) / phase.multiple();
        values.put(KernelSpec.FROM, range.first().value(values));
        for (Expression use : uses) {
            while (multiples > 1
                    && !use.holds(
                            values,
                            KernelSpec.COUNT,
                            Interval.only(multiple.multiply(BigInteger.valueOf(multiples))))) {
                multiples /= 2;
            }
        }
        return phase.atMost(multiples * phase.multiple());
    }

    /** How much there is to do, in words. */
    @Override
    public String toString() {
        if (extent instanceof Steps steps) {
            return (steps.stop().isPresent() ? "up to " : "") + words(steps.count()) + " steps";
        }
        Range range = (Range) extent;
        return "the numbers from " + words(range.first()) + " to " + words(range.last()) + ", in slices";
    }

    private String words(Expression expression) {
        return plan.value(expression).map(BigInteger::toString).orElse(expression.text());
    }
}
