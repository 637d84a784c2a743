package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.xml.XmlDocument;
import dev.baton.engine.xml.XmlNode;
import dev.baton.wrapper.jobxml.ProcessSpec.Flag;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.commons.io.input.XmlStreamReader;

/** Reads {@code job.xml}. Every error names the file, the line and the cause. */
public final class JobReader {
    private JobReader() {}

    public static JobSpec read(Path file) throws IOException {
        if (!Disk.isRegularFile(file)) {
            throw new BatonException(Tags.FILE + " is missing (" + file + ")");
        }
        XmlDocument.checkSize(Tags.FILE, file);
        byte[] bytes = Files.readAllBytes(file);
        StringWriter text = new StringWriter();
        try (Reader reader = XmlStreamReader.builder().setByteArray(bytes).get()) {
            reader.transferTo(text);
        } catch (IOException e) {
            throw Tags.error(1, "its encoding cannot be read: " + e);
        }
        return parse(text.toString());
    }

    public static JobSpec parse(String text) {
        XmlDocument document = XmlDocument.parse(Tags.FILE, text);
        List<JobSpec.Warning> warnings = new ArrayList<>();
        Tags job = new Tags(document.root(), warnings);
        if (!document.root().name().equals("job_desc")) {
            throw Tags.error(
                    1, "it must start with <job_desc>, not <" + document.root().name() + ">");
        }
        for (XmlDocument.Stray stray : document.strays()) {
            if (Tags.KNOWN.contains(stray.name())) {
                throw Tags.error(stray.line(), stray.problem());
            }
        }
        if (document.rest().contains("task>")) {
            int line =
                    (int) text.lines().count() - (int) document.rest().lines().count() + 1;
            job.warn(line, "the tasks after </job_desc> do not run, as in the stock wrapper");
        }
        List<TaskSpec> tasks = new ArrayList<>();
        List<ProcessSpec> daemons = new ArrayList<>();
        for (XmlNode node : job.all("task", "kernel_task")) {
            TaskSpec task =
                    node.name().equals("task") ? process(job.inside(node)) : KernelReader.read(job.inside(node));
            if (task instanceof ProcessSpec daemon && daemon.has(Flag.DAEMON)) {
                daemons.add(daemon);
            } else {
                tasks.add(task);
            }
        }
        List<String> unzip = new ArrayList<>();
        for (XmlNode node : job.all("unzip_input")) {
            Tags tags = job.inside(node);
            unzip.addAll(tags.texts("zipfilename"));
            tags.rejectTheRest(false);
        }
        Optional<JobSpec.ZipOutput> zip = zipOutput(job);
        boolean graphics = job.flag("enable_graphics_support");
        job.rejectTheRest(false);
        if (tasks.isEmpty() && unzip.isEmpty() && zip.isEmpty()) {
            throw Tags.error(1, "there is no task to run");
        }
        if (warnings.size() > 1) {
            warnings.sort(Comparator.comparingInt(JobSpec.Warning::line));
        }
        JobSpec spec = new JobSpec(
                List.copyOf(tasks), List.copyOf(daemons), List.copyOf(unzip), zip, graphics, List.copyOf(warnings));
        ResultNames.check(spec);
        return spec;
    }

    private static ProcessSpec process(Tags tags) {
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        for (Flag flag : Flag.values()) {
            String tag = flag.name().toLowerCase(Locale.ROOT);
            if ((flag == Flag.DEVICE_BOUND || flag == Flag.WAIT_FOR_CHILDREN) ? tags.option(tag) : tags.flag(tag)) {
                flags.add(flag);
            }
        }
        List<String> setenv = new ArrayList<>();
        for (XmlNode node : tags.all("setenv")) {
            if (Tags.value(node).indexOf('=') > 0) {
                setenv.add(node.text());
            } else {
                tags.warn(node.line(), "<setenv> is ignored: \"" + node.text() + "\" is not NAME=VALUE");
            }
        }
        OptionalDouble priority = tags.number("priority");
        ProcessSpec task = new ProcessSpec(
                tags.line(),
                tags.digest(),
                tags.required("application"),
                tags.text("command_line"),
                tags.text("exec_dir"),
                List.copyOf(setenv),
                tags.text("stdin_filename"),
                tags.text("stdout_filename"),
                tags.text("stderr_filename"),
                tags.text("checkpoint_filename"),
                tags.text("fraction_done_filename"),
                tags.number("weight").orElse(1),
                tags.number("time_limit").orElse(0),
                priority.isPresent() ? OptionalInt.of((int) priority.getAsDouble()) : OptionalInt.empty(),
                deviceFiles(tags),
                Collections.unmodifiableSet(flags));
        if (task.commandLine().lastIndexOf("boinc_resolve(")
                > task.commandLine().lastIndexOf(')')) {
            throw Tags.error(tags.last("command_line").orElseThrow().line(), "boinc_resolve( has no closing bracket");
        }
        tags.rejectTheRest(false);
        return task;
    }

    private static List<String> deviceFiles(Tags tags) {
        List<String> patterns = new ArrayList<>();
        for (XmlNode node : tags.all("device_files")) {
            for (String pattern : KernelReader.words(Tags.value(node))) {
                try {
                    FileSystems.getDefault().getPathMatcher("glob:" + pattern);
                } catch (PatternSyntaxException e) {
                    throw Tags.error(node.line(), "\"" + pattern + "\" is not a file pattern: " + e.getDescription());
                }
                patterns.add(pattern);
            }
        }
        return List.copyOf(patterns);
    }

    private static Optional<JobSpec.ZipOutput> zipOutput(Tags job) {
        String name = "";
        List<Pattern> patterns = new ArrayList<>();
        List<XmlNode> nodes = job.all("zip_output");
        for (XmlNode node : nodes) {
            Tags tags = job.inside(node);
            String given = tags.text("zipfilename");
            name = given.isEmpty() ? name : given;
            for (XmlNode pattern : tags.all("filename")) {
                try {
                    patterns.add(Pattern.compile(posixClasses(Tags.value(pattern))));
                } catch (PatternSyntaxException e) {
                    throw Tags.error(
                            pattern.line(),
                            "\"" + pattern.text() + "\" is not a regular expression: " + e.getDescription());
                }
            }
            tags.rejectTheRest(false);
        }
        if (name.isEmpty() && !nodes.isEmpty()) {
            job.warn(nodes.get(0).line(), "<zip_output> is ignored: it has no zipfilename");
        }
        return name.isEmpty() ? Optional.empty() : Optional.of(new JobSpec.ZipOutput(name, List.copyOf(patterns)));
    }

    /** C++ spells these {@code [:digit:]}, which Java would silently take as a set of letters. */
    private static String posixClasses(String pattern) {
        String java = pattern;
        for (String name : "Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit".split(" ", -1)) {
            java = java.replace("[:" + name.toLowerCase(Locale.ROOT) + ":]", "\\p{" + name + "}");
        }
        return java;
    }
}
