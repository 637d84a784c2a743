package dev.baton.wrapper.jobxml;

import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The names that an expression may use where it stands.
 *
 * @param buffers those that have been declared so far
 * @param hits the same for lists of hits
 * @param variables the numbers that change as the task runs, such as {@code STEP}
 */
record Names(Map<String, Param> params, Set<String> buffers, Set<String> hits, List<String> variables) {
    Names with(List<String> others) {
        return new Names(params, buffers, hits, others);
    }

    /** Moves past {@code $name}, if that comes next and is a floating-point parameter. */
    Optional<Param> takeReal(Cursor cursor) {
        Param param = cursor.sees("$") ? params.get(cursor.peek(1, Cursor::isNamePart)) : null;
        return param != null && param.type().isReal() && cursor.take("$" + param.name())
                ? Optional.of(param)
                : Optional.empty();
    }

    void requireWhole(String name, Cursor cursor) {
        Param param = params.get(name);
        if (param != null && param.type().isReal()) {
            throw cursor.error("uses the " + param.type() + " parameter " + name + " where only whole numbers go");
        } else if (param != null || variables.contains(name)) {
            return;
        } else if (KernelSpec.VARIABLES.contains(name)) {
            throw cursor.error("uses " + name + ", which has a value only in a <launch> "
                    + (name.equals(KernelSpec.STEP)
                            ? "of a task with <steps>"
                            : "that runs for each slice of a <range>"));
        } else if (buffers.contains(name)) {
            throw cursor.error("uses the buffer " + name + " as a number: write " + KernelSpec.countOf(name));
        }
        throw cursor.error("uses " + name + ", which is not a <param> of this task " + params.keySet());
    }

    void requireBuffer(String name, Cursor cursor) {
        if (!buffers.contains(name)) {
            throw cursor.error("uses " + name + ", which is not a buffer that comes before it " + buffers);
        }
    }
}
