package dev.baton.wrapper.jobxml;

import dev.baton.Api;
import dev.baton.Source;
import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Param;
import dev.baton.wrapper.jobxml.KernelSpec.Program;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code <kernel_task>}. The stock wrapper has none, so nothing in it is ever ignored. */
final class KernelReader {
    private static final Interval STEPS = new Interval(BigInteger.ZERO, KernelSpec.SIZES.most());

    /** NumPy's own limit, before its version 2. */
    private static final int MAX_AXES = 32;

    private final Map<String, Param> params = new LinkedHashMap<>();
    private final Map<String, Buffer> buffers = new LinkedHashMap<>();
    private final Map<String, Program> programs = new LinkedHashMap<>();
    private final Map<String, Argument> named = new LinkedHashMap<>();
    private final Names scope = new Names(params, buffers.keySet(), List.of());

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
        for (XmlNode node : tags.all("local")) {
            local(tags.inside(node));
        }
        programs(tags);
        String api = tags.text("api").toUpperCase(Locale.ROOT);
        if (!List.of("", "OPENCL", "CUDA").contains(api)) {
            throw Tags.error(tags.last("api").orElseThrow().line(), "<api> must be opencl or cuda");
        }
        String stepsText = tags.required("steps");
        Expression steps = number(stepsText, tags.all("steps").get(0).line(), "steps", STEPS);
        Names inLaunch = scope.with(List.of(KernelSpec.STEP));
        KernelSpec task = new KernelSpec(
                tags.line(),
                tags.digest(),
                List.copyOf(params.values()),
                List.copyOf(programs.values()),
                api.isEmpty() ? Optional.empty() : Optional.of(Api.valueOf(api)),
                List.copyOf(buffers.values()),
                steps,
                once(tags, "setup", inLaunch),
                launches(tags, "step", inLaunch),
                once(tags, "finish", inLaunch),
                tags.option("device_bound"),
                tags.number("weight").orElse(1));
        tags.rejectTheRest(true);
        if (task.launches().isEmpty() && !steps.text().equals("0")) {
            throw Tags.error(tags.line(), "<kernel_task> has steps but no <launch>");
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
        List<Expression> shape = sizes(tags, "shape", MAX_AXES, scope);
        String count = input.isEmpty() && shape.isEmpty() ? tags.required("count") : tags.text("count");
        Buffer buffer = new Buffer(
                tags.line(),
                name,
                type,
                count.isEmpty() ? Optional.empty() : Optional.of(number(count, tags.line(), "count", KernelSpec.SIZES)),
                shape,
                input,
                tags.text("output"),
                tags.option("scratch"));
        tags.rejectTheRest(true);
        name(tags, name, new Argument.Array(name));
        if (buffer.scratch() && !(buffer.input() + buffer.output()).isEmpty()) {
            throw Tags.error(
                    tags.line(),
                    "the scratch buffer " + name + " is not saved, so it cannot have an input or an output");
        }
        buffers.put(name, buffer);
    }

    private void local(Tags tags) {
        NumberType type = type(tags);
        Interval counts = Interval.of(1, Integer.MAX_VALUE / type.element().bytes());
        name(
                tags,
                tags.required("name"),
                new Argument.Local(type, number(tags.required("count"), tags.line(), "count", counts)));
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
        int line =
                text.isEmpty() ? tags.line() : tags.all("build_options").get(0).line();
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

    private List<Launch> once(Tags task, String phase, Names names) {
        List<Launch> launches = new ArrayList<>();
        for (XmlNode node : task.all(phase)) {
            Tags tags = task.inside(node);
            launches.addAll(launches(tags, phase, names));
            tags.rejectTheRest(true);
        }
        return List.copyOf(launches);
    }

    private List<Launch> launches(Tags parent, String phase, Names names) {
        List<Launch> launches = new ArrayList<>();
        for (XmlNode node : parent.all("launch")) {
            Launch launch = launch(parent.inside(node), names);
            for (Argument argument : phase.equals("setup") ? launch.arguments() : List.<Argument>of()) {
                Buffer buffer = argument instanceof Argument.Array array ? buffers.get(array.name()) : null;
                if (buffer != null && buffer.scratch()) {
                    throw Tags.error(
                            node.line(),
                            "the scratch buffer " + buffer.name() + " is not saved, so <setup> cannot fill it");
                }
            }
            launches.add(launch);
        }
        return List.copyOf(launches);
    }

    private Launch launch(Tags tags, Names names) {
        String program = tags.text("program");
        if (program.isEmpty() && programs.size() == 1) {
            program = programs.keySet().iterator().next();
        }
        String kernel = tags.required("kernel");
        tags.required("global");
        Launch launch = new Launch(
                tags.line(),
                program,
                kernel,
                sizes(tags, "global", 3, names),
                sizes(tags, "local", 3, names),
                ArgumentParser.read(new Cursor(tags.text("args"), tags.line()), names, named));
        tags.rejectTheRest(true);
        if (!programs.containsKey(program)) {
            List<String> known = new ArrayList<>(programs.keySet());
            known.remove("");
            throw Tags.error(
                    tags.line(),
                    (program.isEmpty() ? "<launch> must name its program" : "there is no program named " + program)
                            + ": the task has " + known);
        } else if (!launch.local().isEmpty()
                && launch.local().size() != launch.global().size()) {
            throw Tags.error(tags.line(), "local must have as many dimensions as global");
        }
        return launch;
    }

    private static List<Expression> sizes(Tags tags, String what, int most, Names names) {
        List<Expression> sizes = new ArrayList<>();
        for (Cursor cursor = new Cursor(tags.text(what), tags.line()); cursor.nextItem(); ) {
            if (sizes.size() == most) {
                throw Tags.error(tags.line(), what + " has more than " + most + " dimensions");
            }
            sizes.add(number(cursor, what, KernelSpec.SIZES, names));
        }
        return List.copyOf(sizes);
    }

    private Expression number(String text, int line, String what, Interval allowed) {
        Cursor cursor = new Cursor(text, line);
        Expression number = number(cursor, what, allowed, scope);
        if (!cursor.atEnd()) {
            throw Tags.error(
                    line, what + " must be one number, not " + Cursor.quote(text) + ": arithmetic goes in $( )");
        }
        return number;
    }

    private static Expression number(Cursor cursor, String what, Interval allowed, Names names) {
        if (cursor.sees("$")) {
            return ExpressionParser.read(cursor, names).as(what, allowed);
        }
        String word = cursor.read(c -> !Cursor.isSpace(c));
        BigInteger value = Literal.whole(word)
                .filter(allowed::contains)
                .orElseThrow(() -> Tags.error(
                        cursor.line,
                        what + " must be a whole number " + allowed + ", $NAME or $( ), not " + Cursor.quote(word)));
        return Expression.of(cursor.line, value).as(what, allowed);
    }

    static List<String> words(String text) {
        List<String> words = new ArrayList<>(
                List.of(text.replace('\t', ' ').replace('\n', ' ').split(" ", -1)));
        words.removeAll(List.of(""));
        return words;
    }
}
