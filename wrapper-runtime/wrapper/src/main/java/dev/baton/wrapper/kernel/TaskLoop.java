package dev.baton.wrapper.kernel;

import dev.baton.DeviceArray;
import dev.baton.Job;
import dev.baton.Phase;
import dev.baton.State;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Range;
import dev.baton.wrapper.jobxml.KernelSpec.Steps;
import dev.baton.wrapper.jobxml.KernelSpec.StopWhen;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs a kernel task's set-up, its steps or slices, and its finish. */
final class TaskLoop implements BoundAction.Evaluator {
    private static final byte JUNK = (byte) 0xA5;

    private final KernelSpec.Extent extent;
    private final Schedule schedule;
    private final Map<String, DeviceArray<?>> arrays;
    private final DeviceArray<?>[] poisoned;
    private final Map<String, BigInteger> values;

    private final BoundAction[] setup;
    private final BoundAction[] step;
    private final BoundAction[] finish;
    private long stepNumber;

    /** The step that the values hold. */
    private long stepInValues = -1;

    /** {@code poisoned} are filled with junk before each step. */
    TaskLoop(
            KernelSpec spec,
            Plan plan,
            Binder binder,
            Map<String, DeviceArray<?>> arrays,
            List<DeviceArray<?>> poisoned) {
        this.arrays = arrays;
        this.poisoned = poisoned.toArray(new DeviceArray<?>[0]);
        extent = spec.extent();
        schedule = plan.schedule();
        values = plan.values();

        setup = binder.bind(spec.setup(), schedule.setup);
        step = binder.bind(spec.step(), schedule.step);
        finish = binder.bind(spec.finish(), schedule.finish);
    }

    void run(Job job) {
        if (extent instanceof Range range) {
            List<Expression> uses =
                    Stream.of(step).flatMap(action -> action.uses().stream()).toList();
            loop(job, schedule.range(range, uses, this::slice));
        } else if (extent instanceof Steps steps) {
            long count = steps.count().value(values).longValue();
            if (steps.stop().isPresent()) {
                count = loopUntil(job, count, steps.stop().get());
            } else {
                loop(job, Phase.steps(count, this::step));
            }
            stepNumber = count;
        }
        queue(finish);
    }

    @Override
    public BigInteger apply(Expression expression) {
        if (stepInValues != stepNumber) {
            stepInValues = stepNumber;
            values.put(KernelSpec.STEP, BigInteger.valueOf(stepNumber));
        }
        return expression.value(values);
    }

    @Override
    public long step(Expression bare) {
        return stepNumber;
    }

    /** Returns how many steps have run. */
    private long loopUntil(Job job, long most, StopWhen stop) {
        DeviceArray<?> flag = Objects.requireNonNull(arrays.get(stop.buffer()));
        long every = stop.every().value(values).longValue();
        // No buffer that a launch can name has a space in its name.
        State.LongValue done = job.state().longValue("steps done", 0);
        loop(job, Phase.until(most, number -> {
            step(number);
            done.set(number + 1);
            return done.get() % every == 0 && isSet(flag);
        }));
        job.log(stop.buffer() + " is " + (isSet(flag) ? "set" : "still 0") + " after " + done.get() + " steps");
        return done.get();
    }

    private static <A> boolean isSet(DeviceArray<A> flag) {
        A first = flag.type().newArray(1);
        flag.read(0, first);
        return Array.getDouble(first, 0) != 0;
    }

    private void loop(Job job, Phase phase) {
        if (!job.state().restore()) {

            queue(setup);
        }
        job.loop(phase);
    }

    private void step(long number) {
        stepNumber = number;
        queue(step);
    }

    private void slice(long from, long count) {
        BigInteger low = BigInteger.valueOf(from & Long.MAX_VALUE);
        values.put(KernelSpec.FROM, from < 0 ? low.setBit(Long.SIZE - 1) : low);
        values.put(KernelSpec.COUNT, BigInteger.valueOf(count));
        queue(step);
    }

    private void queue(BoundAction[] actions) {
        for (DeviceArray<?> scratch : poisoned) {
            scratch.fill(JUNK);
        }
        for (BoundAction action : actions) {
            action.run(this);
        }
    }
}
