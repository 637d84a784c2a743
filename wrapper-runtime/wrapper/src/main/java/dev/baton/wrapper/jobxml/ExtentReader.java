package dev.baton.wrapper.jobxml;

import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Extent;
import dev.baton.wrapper.jobxml.KernelSpec.StopWhen;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads how much a kernel task has to do: {@code <steps>} and any {@code <stop_when>}, or a {@code <range>}. */
final class ExtentReader {
    private static final Interval STEPS = new Interval(BigInteger.ZERO, KernelSpec.SIZES.most());

    private ExtentReader() {}

    static Extent read(Tags task, Names names, Map<String, Buffer> buffers) {
        Optional<Tags> range = only(task, "range");
        Optional<Tags> stop = only(task, "stop_when");
        if (range.isEmpty()) {
            return new KernelSpec.Steps(
                    Numbers.required(task, "steps", STEPS, names), stop.map(tags -> stopWhen(tags, names, buffers)));
        } else if (stop.isPresent() || !task.all("steps").isEmpty()) {
            throw Tags.error(range.get().line(), "a task with a <range> cannot have <steps> or <stop_when>");
        }
        return range(range.get(), names);
    }

    private static Optional<Tags> only(Tags task, String name) {
        List<XmlNode> nodes = task.all(name);
        if (nodes.size() > 1) {
            throw Tags.error(nodes.get(1).line(), "a task can have only one <" + name + ">");
        }
        return nodes.isEmpty() ? Optional.empty() : Optional.of(task.inside(nodes.get(0)));
    }

    private static StopWhen stopWhen(Tags tags, Names names, Map<String, Buffer> buffers) {
        String name = tags.required("buffer");
        Expression every = Numbers.or(1, tags, "every", KernelSpec.SIZES, names);
        tags.rejectTheRest(true);
        if (!buffers.containsKey(name)) {
            throw Tags.error(tags.line(), Cursor.quote(name) + " is not a buffer " + buffers.keySet());
        } else if (buffers.get(name).scratch()) {
            throw Tags.error(tags.line(), "the scratch buffer " + name + " is not saved, so it cannot stop the task");
        }
        return new StopWhen(name, every);
    }

    private static Extent range(Tags tags, Names names) {
        Interval unsigned = NumberType.ULONG.range();
        Expression first = Numbers.or(0, tags, "first", unsigned, names);
        Optional<Expression> last = Numbers.optional(tags, "last", unsigned, names);
        Optional<Expression> count =
                Numbers.optional(tags, "count", new Interval(BigInteger.ONE, unsigned.most()), names);
        Expression multiple = Numbers.or(1, tags, "multiple", KernelSpec.SIZES, names);
        Optional<Expression> most = Numbers.optional(tags, "max", KernelSpec.SIZES, names);
        tags.rejectTheRest(true);
        if (last.isPresent() == count.isPresent()) {
            throw Tags.error(tags.line(), "<range> needs either last or count");
        }
        Expression one = Expression.of(tags.line(), BigInteger.ONE);
        return new KernelSpec.Range(
                tags.line(),
                first,
                last.orElseGet(() -> count.orElseThrow()
                        .combine(Operator.SUBTRACT, one)
                        .combine(Operator.ADD, first)
                        .as("the last number", unsigned)),
                multiple,
                most);
    }
}
