package dev.baton.wrapper.kernel;

import dev.baton.Kernel;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A kernel with its sizes and arguments. Only those that change from one step to the next are set again. */
final class BoundLaunch implements BoundAction {
    /**
     * A kernel's argument.
     *
     * @param uses the expressions that it is made from, each with the values that it may have here
     */
    record Value(List<Expression> uses, Function<Evaluator, Object> make) {
        static Value fixed(Object value) {
            return new Value(List.of(), evaluator -> value);
        }
    }

    private final Kernel kernel;
    private final List<Expression> uses = new ArrayList<>();
    /** An array, since this is gone through at every step. */
    private BoundAction[] updates = {};

    /** Checks the arguments against the kernel. {@code initial} gives a stand-in for a value that is not known yet. */
    BoundLaunch(Kernel kernel, Launch launch, List<Value> arguments, Evaluator initial) {
        this.kernel = kernel;
        Object[] first = new Object[arguments.size()];
        for (int i = 0; i < first.length; i++) {
            int index = i;
            Value argument = arguments.get(i);
            first[i] = argument.make().apply(initial);
            uses.addAll(argument.uses());
            if (anyVaries(argument.uses())) {
                Function<Evaluator, Object> make = argument.make();
                addUpdate(evaluator -> kernel.set(index, make.apply(evaluator)));
            }
        }
        kernel.with(first);
        bind(launch.global(), launch.roundUp() ? kernel::cover : kernel::over, initial);
        bind(launch.local(), kernel::groups, initial);
        bind(launch.offset(), kernel::from, initial);
    }

    private void bind(List<Expression> sizes, Consumer<long[]> setter, Evaluator initial) {
        BoundAction update = evaluator -> {
            long[] values = new long[sizes.size()];
            for (int axis = 0; axis < values.length; axis++) {
                values[axis] = evaluator.apply(sizes.get(axis)).longValue();
            }
            setter.accept(values);
        };
        uses.addAll(sizes);
        if (anyVaries(sizes)) {
            addUpdate(update);
        } else if (!sizes.isEmpty()) {
            update.run(initial);
        }
    }

    private void addUpdate(BoundAction update) {
        updates = Arrays.copyOf(updates, updates.length + 1);
        updates[updates.length - 1] = update;
    }

    private static boolean anyVaries(List<Expression> expressions) {
        return expressions.stream().anyMatch(Plan::varies);
    }

    @Override
    public List<Expression> uses() {
        return uses;
    }

    @Override
    public void run(Evaluator evaluator) {
        for (BoundAction update : updates) {
            update.run(evaluator);
        }
        kernel.launch();
    }
}
