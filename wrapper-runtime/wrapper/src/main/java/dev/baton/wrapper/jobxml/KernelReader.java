package dev.baton.wrapper.jobxml;

import dev.baton.Api;
import dev.baton.ElementType;
import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code <kernel_task>}. No older job has one, so nothing in it is ever ignored. */
final class KernelReader {
    private final Map<String, Buffer> buffers = new LinkedHashMap<>();

    private KernelReader() {}

    static KernelSpec read(Tags tags) {
        return new KernelReader().task(tags);
    }

    private KernelSpec task(Tags tags) {
        for (XmlNode node : tags.all("buffer")) {
            Buffer buffer = buffer(tags.inside(node));
            if (buffers.put(buffer.name(), buffer) != null) {
                throw Tags.error(node.line(), "there are two buffers named " + buffer.name());
            }
        }
        String api = tags.text("api").toUpperCase(Locale.ROOT);
        if (!List.of("", "OPENCL", "CUDA").contains(api)) {
            throw Tags.error(tags.last("api").orElseThrow().line(), "<api> must be opencl or cuda");
        }
        List<String> sources = tags.texts("source");
        String steps = tags.required("steps");
        KernelSpec task = new KernelSpec(
                tags.line(),
                tags.digest(),
                sources.isEmpty() ? List.of(tags.required("source")) : sources,
                String.join(" ", words(tags.text("build_options"))),
                api.isEmpty() ? Optional.empty() : Optional.of(Api.valueOf(api)),
                List.copyOf(buffers.values()),
                whole(steps, "steps", 0, tags.all("steps").get(0).line()),
                once(tags, "setup"),
                launches(tags, "step"),
                once(tags, "finish"),
                tags.option("device_bound"),
                tags.number("weight").orElse(1));
        tags.rejectTheRest(true);
        if (task.launches().isEmpty() && task.steps() > 0) {
            throw Tags.error(tags.line(), "<kernel_task> has steps but no <launch>");
        }
        return task;
    }

    private static Buffer buffer(Tags tags) {
        String name = tags.required("name");
        String type = tags.required("type");
        Buffer buffer = new Buffer(
                tags.line(),
                name,
                type,
                ElementType.named(type)
                        .orElseThrow(
                                () -> Tags.error(
                                        tags.line(),
                                        "the type \"" + type
                                                + "\" is not char, uchar, short, ushort, int, uint, long, ulong, float or double")),
                whole(tags.required("count"), "count", 1, tags.line()),
                tags.text("input"),
                tags.text("output"),
                tags.option("scratch"));
        tags.rejectTheRest(true);
        if (!Character.isLetter(name.charAt(0)) && name.charAt(0) != '_') {
            throw Tags.error(tags.line(), "the buffer name \"" + name + "\" must start with a letter");
        } else if (buffer.scratch() && !(buffer.input() + buffer.output()).isEmpty()) {
            throw Tags.error(
                    tags.line(),
                    "the scratch buffer " + name + " is not saved, so it cannot have an input or an output");
        }
        return buffer;
    }

    private List<Launch> once(Tags task, String phase) {
        List<Launch> launches = new ArrayList<>();
        for (XmlNode node : task.all(phase)) {
            Tags tags = task.inside(node);
            launches.addAll(launches(tags, phase));
            tags.rejectTheRest(true);
        }
        return List.copyOf(launches);
    }

    private List<Launch> launches(Tags parent, String phase) {
        List<Launch> launches = new ArrayList<>();
        for (XmlNode node : parent.all("launch")) {
            Tags tags = parent.inside(node);
            List<Object> arguments = new ArrayList<>();
            for (String word : words(tags.text("args"))) {
                arguments.add(argument(word, phase, node.line()));
            }
            Launch launch = new Launch(
                    node.line(),
                    tags.required("kernel"),
                    sizes(tags.required("global"), "global", node.line()),
                    sizes(tags.text("local"), "local", node.line()),
                    List.copyOf(arguments));
            tags.rejectTheRest(true);
            launches.add(launch);
        }
        return List.copyOf(launches);
    }

    private Object argument(String word, String phase, int line) {
        Buffer buffer = buffers.get(word);
        if (buffer != null && buffer.scratch() && phase.equals("setup")) {
            throw Tags.error(line, "the scratch buffer " + word + " is not saved, so <setup> cannot fill it");
        } else if (buffer != null || word.equals(KernelSpec.STEP)) {
            return word;
        }
        return Literal.parse(word)
                .orElseThrow(() -> Tags.error(
                        line,
                        "the argument \"" + word + "\" is not a buffer " + buffers.keySet()
                                + ", $STEP or a number such as 3, 3u, 3L, 0.2f or 0.2"));
    }

    private static List<Long> sizes(String text, String what, int line) {
        List<Long> sizes = new ArrayList<>();
        for (String word : words(text)) {
            sizes.add(whole(word, what, 1, line));
        }
        if (sizes.size() > 3) {
            throw Tags.error(line, what + " has more than three dimensions");
        }
        return List.copyOf(sizes);
    }

    private static long whole(String text, String what, long least, int line) {
        try {
            long number = new BigDecimal(text.length() > 40 ? "" : text).longValueExact();
            // 20.000 is twenty thousand in much of the world.
            if (number >= least
                    && number < 1L << 56
                    && (!text.contains(".") || text.toLowerCase(Locale.ROOT).contains("e"))) {
                return number;
            }
        } catch (NumberFormatException | ArithmeticException e) {
            // The error below names it.
        }
        throw Tags.error(line, what + " must be a whole number from " + least + ", not \"" + text + "\"");
    }

    static List<String> words(String text) {
        List<String> words = new ArrayList<>(
                List.of(text.replace('\t', ' ').replace('\n', ' ').split(" ", -1)));
        words.removeAll(List.of(""));
        return words;
    }
}
