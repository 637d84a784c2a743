package dev.baton.wrapper.jobxml;

import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.KernelSpec.Action;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Swap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Reads a kernel task's {@code <launch>} and {@code <swap>} elements.
 *
 * @param named all that {@code args} may name
 */
record ActionReader(Set<String> programs, Map<String, Buffer> buffers, Map<String, Argument> named) {
    private static final int MAX_AXES = 3;

    /** Those inside {@code <setup>} or {@code <finish>}. */
    List<Action> once(Tags task, String phase, Names names) {
        List<Action> actions = new ArrayList<>();
        for (XmlNode node : task.all(phase)) {
            Tags tags = task.inside(node);
            actions.addAll(all(tags, phase, names));
            tags.rejectTheRest(true);
        }
        return List.copyOf(actions);
    }

    List<Action> all(Tags parent, String phase, Names names) {
        List<Action> actions = new ArrayList<>();
        for (XmlNode node : parent.all("launch", "swap")) {
            Tags tags = parent.inside(node);
            actions.add(node.name().equals("swap") ? swap(tags, phase) : launch(tags, phase, names));
        }
        return List.copyOf(actions);
    }

    private Swap swap(Tags tags, String phase) {
        List<String> pair = KernelReader.words(tags.required("buffers"));
        tags.rejectTheRest(true);
        if (pair.size() != 2
                || !buffers.keySet().containsAll(pair)
                || pair.get(0).equals(pair.get(1))) {
            throw Tags.error(tags.line(), "<swap> needs two of the buffers " + buffers.keySet());
        }
        pair.forEach(name -> checkUse(name, phase, tags.line()));
        Swap swap = new Swap(
                tags.line(),
                Objects.requireNonNull(buffers.get(pair.get(0))),
                Objects.requireNonNull(buffers.get(pair.get(1))));
        if (swap.first().type() != swap.second().type()) {
            throw Tags.error(tags.line(), "<swap> needs buffers of one type");
        }
        return swap;
    }

    private Launch launch(Tags tags, String phase, Names names) {
        String kernel = tags.required("kernel");
        tags.required("global");
        Launch launch = new Launch(
                tags.line(),
                program(tags),
                kernel,
                Numbers.list(tags, "global", MAX_AXES, KernelSpec.SIZES, names),
                Numbers.list(tags, "local", MAX_AXES, KernelSpec.SIZES, names),
                Numbers.list(tags, "offset", MAX_AXES, NumberType.ULONG.range(), names),
                tags.option("round_up"),
                ArgumentParser.read(new Cursor(tags.text("args"), tags.line()), names, named));
        tags.rejectTheRest(true);
        for (List<Expression> axes : List.of(launch.local(), launch.offset())) {
            if (!axes.isEmpty() && axes.size() != launch.global().size()) {
                throw Tags.error(tags.line(), axes.get(0).role() + " must have as many dimensions as global");
            }
        }
        for (Argument argument : launch.arguments()) {
            if (argument instanceof Argument.Array array) {
                checkUse(array.name(), phase, tags.line());
            }
        }
        return launch;
    }

    private String program(Tags tags) {
        String name = tags.text("program");
        if (name.isEmpty() && programs.size() == 1) {
            return programs.iterator().next();
        } else if (!programs.contains(name)) {
            throw Tags.error(
                    tags.line(),
                    (name.isEmpty() ? "<launch> must name its program" : "there is no program named " + name)
                            + ": the task has "
                            + programs.stream()
                                    .filter(known -> !known.isEmpty())
                                    .toList());
        }
        return name;
    }

    private void checkUse(String array, String phase, int line) {
        Buffer buffer = buffers.get(array);
        if (buffer == null && !phase.equals("step")) {
            throw Tags.error(line, "hits are collected between steps, so <" + phase + "> cannot use " + array);
        } else if (buffer != null && buffer.scratch() && phase.equals("setup")) {
            throw Tags.error(line, "the scratch buffer " + array + " is not saved, so <setup> cannot fill it");
        }
    }
}
