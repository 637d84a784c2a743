package dev.baton.wrapper.jobxml;

import dev.baton.Api;
import dev.baton.Source;
import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Extent;
import dev.baton.wrapper.jobxml.KernelSpec.Hits;
import dev.baton.wrapper.jobxml.KernelSpec.Param;
import dev.baton.wrapper.jobxml.KernelSpec.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code <kernel_task>}. The stock wrapper has none, so nothing in it is ever ignored. */
final class KernelReader {
    private static final int USUAL_CAPACITY = 65_536;

    /** NumPy's own limit, before its version 2. */
    private static final int MAX_AXES = 32;

    private final Map<String, Param> params = new LinkedHashMap<>();
    private final Map<String, Buffer> buffers = new LinkedHashMap<>();
    private final Map<String, Hits> hits = new LinkedHashMap<>();
    private final Map<String, Program> programs = new LinkedHashMap<>();
    private final Map<String, Argument> named = new LinkedHashMap<>();
    private final Names scope = new Names(params, buffers.keySet(), hits.keySet(), List.of());

    private KernelReader() {}

    static KernelSpec read(Tags tags) {
        return new KernelReader().task(tags);
    }

    private KernelSpec task(Tags tags) {
        for (XmlNode node : tags.all("param")) {
            param(tags.inside(node), node.text());
        }
        for (XmlNode node : tags.all("buffer")) {
            buffer(tags.inside(node));
        }
        for (XmlNode node : tags.all("hits")) {
            hits(tags.inside(node));
        }
        for (XmlNode node : tags.all("local")) {
            local(tags.inside(node));
        }
        programs(tags);
        String api = tags.text("api").toUpperCase(Locale.ROOT);
        if (!List.of("", "OPENCL", "CUDA").contains(api)) {
            throw Tags.error(tags.last("api").orElseThrow().line(), "<api> must be opencl or cuda");
        }
        Extent extent = ExtentReader.read(tags, scope, buffers);
        boolean range = extent instanceof KernelSpec.Range;
        Names once = scope.with(range ? List.of() : List.of(KernelSpec.STEP));
        Names repeated = range ? scope.with(List.of(KernelSpec.FROM, KernelSpec.COUNT)) : once;
        ActionReader actions = new ActionReader(programs.keySet(), buffers, named);
        KernelSpec task = new KernelSpec(
                tags.line(),
                tags.digest(),
                List.copyOf(params.values()),
                List.copyOf(programs.values()),
                api.isEmpty() ? Optional.empty() : Optional.of(Api.valueOf(api)),
                List.copyOf(buffers.values()),
                List.copyOf(hits.values()),
                extent,
                actions.once(tags, "setup", once),
                actions.all(tags, "step", repeated),
                actions.once(tags, "finish", once),
                tags.option("device_bound"),
                tags.number("weight").orElse(1));
        tags.rejectTheRest(true);
        if (KernelSpec.launches(task.step()).isEmpty()
                && !(extent instanceof KernelSpec.Steps steps
                        && steps.count().text().equals("0"))) {
            throw Tags.error(tags.line(), "<kernel_task> has " + (range ? "a range" : "steps") + " but no <launch>");
        }
        return task;
    }

    private void param(Tags tags, String body) {
        String name = tags.required("name");
        NumberType type = tags.text("type").isEmpty() ? NumberType.LONG : type(tags);
        String text = tags.text("default");
        tags.rejectTheRest(true);
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw Tags.error(
                    tags.line(),
                    "the parameter name " + Cursor.quote(name)
                            + " must start with a letter, and have only letters, digits and _");
        } else if (Parameters.RESERVED.contains(name) || KernelSpec.VARIABLES.contains(name)) {
            throw Tags.error(tags.line(), "the name " + name + " is Baton's own, so a parameter cannot have it");
        } else if (!body.isEmpty()) {
            throw Tags.error(tags.line(), "<param> holds text: write default=" + Cursor.quote(body));
        }
        Optional<Number> value = type.parse(text).map(Number.class::cast);
        if (value.isEmpty() && !text.isEmpty()) {
            throw Tags.error(
                    tags.line(),
                    "the default of the " + type + " parameter " + name + " must be " + type.wanted() + ", not "
                            + Cursor.quote(text));
        } else if (params.put(name, new Param(tags.line(), name, type, value)) != null) {
            throw Tags.error(tags.line(), "there are two parameters named " + name);
        }
    }

    private void buffer(Tags tags) {
        String name = tags.required("name");
        NumberType type = type(tags);
        String input = tags.text("input");
        List<Expression> shape = Numbers.list(tags, "shape", MAX_AXES, KernelSpec.SIZES, scope);
        Optional<Expression> count = input.isEmpty() && shape.isEmpty()
                ? Optional.of(Numbers.required(tags, "count", KernelSpec.SIZES, scope))
                : Numbers.optional(tags, "count", KernelSpec.SIZES, scope);
        Buffer buffer =
                new Buffer(tags.line(), name, type, count, shape, input, tags.text("output"), tags.option("scratch"));
        tags.rejectTheRest(true);
        name(tags, name, new Argument.Array(name));
        if (buffer.scratch() && !(buffer.input() + buffer.output()).isEmpty()) {
            throw Tags.error(
                    tags.line(),
                    "the scratch buffer " + name + " is not saved, so it cannot have an input or an output");
        }
        buffers.put(name, buffer);
    }

    private void hits(Tags tags) {
        String name = tags.required("name");
        Interval sizes = Interval.of(1, Integer.MAX_VALUE);
        Hits list = new Hits(
                tags.line(),
                name,
                type(tags),
                Numbers.or(USUAL_CAPACITY, tags, "capacity", sizes, scope),
                Numbers.or(1, tags, "width", sizes, scope),
                tags.required("output"));
        tags.rejectTheRest(true);
        hits.put(name, list);
        name(tags, name, new Argument.Array(name));
        name(tags, KernelSpec.counterOf(name), new Argument.Array(KernelSpec.counterOf(name)));
        name(
                tags,
                KernelSpec.capacityOf(name),
                new Argument.Whole(list.capacity().as("capacity", Interval.ANY), Optional.empty()));
    }

    private void local(Tags tags) {
        NumberType type = type(tags);
        Interval counts = Interval.of(1, Integer.MAX_VALUE / type.element().bytes());
        name(tags, tags.required("name"), new Argument.Local(type, Numbers.required(tags, "count", counts, scope)));
        tags.rejectTheRest(true);
    }

    /** Lets {@code args} use the name. */
    private void name(Tags tags, String name, Argument argument) {
        if (!Character.isLetter(name.charAt(0)) && name.charAt(0) != '_') {
            throw Tags.error(tags.line(), "the buffer name \"" + name + "\" must start with a letter");
        } else if (named.put(name, argument) != null) {
            throw Tags.error(tags.line(), "there are two buffers named " + name);
        }
    }

    private static NumberType type(Tags tags) {
        String type = tags.required("type");
        return NumberType.named(type)
                .orElseThrow(() -> Tags.error(
                        tags.line(),
                        "the type \"" + type
                                + "\" is not char, uchar, short, ushort, int, uint, long, ulong, float or double"));
    }

    private void programs(Tags task) {
        List<XmlNode> nodes = task.all("program");
        if (nodes.isEmpty() || !task.all("source", "build_options").isEmpty()) {
            program(task, "");
        }
        for (XmlNode node : nodes) {
            Tags tags = task.inside(node);
            program(tags, tags.required("name"));
            tags.rejectTheRest(true);
        }
    }

    private void program(Tags tags, String name) {
        List<String> given = tags.texts("source");
        List<String> sources = given.isEmpty() ? List.of(tags.required("source")) : given;
        String text = String.join(" ", words(tags.text("build_options")));
        int line = tags.lineOf("build_options");
        BuildOptions options = BuildOptions.read(text, line, scope);
        for (String source : options.numbers().isEmpty() ? List.<String>of() : sources) {
            if (Source.of(source, "").isPtx()) {
                throw Tags.error(
                        line,
                        source + " is already compiled, so the numbers in <build_options> cannot reach it:"
                                + " pass them as arguments");
            }
        }
        if (programs.put(name, new Program(name, sources, options)) != null) {
            throw Tags.error(tags.line(), "there are two programs named " + name);
        }
    }

    static List<String> words(String text) {
        List<String> words = new ArrayList<>(
                List.of(text.replace('\t', ' ').replace('\n', ' ').split(" ", -1)));
        words.removeAll(List.of(""));
        return words;
    }
}
