package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import dev.baton.engine.io.Text;
import dev.baton.engine.xml.XmlDocument;
import dev.baton.engine.xml.XmlNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** The tags and attributes inside one element. Those that nobody asks for become warnings. */
final class Tags {
    static final String FILE = "job.xml";

    /** The elements that a job cannot do without, or whose loss would change what runs. */
    static final List<String> KNOWN = List.of(
            "job_desc",
            "task",
            "kernel_task",
            "unzip_input",
            "zip_output",
            "zipfilename",
            "filename",
            "enable_graphics_support",
            "application",
            "command_line",
            "exec_dir",
            "setenv",
            "stdin_filename",
            "stdout_filename",
            "stderr_filename",
            "checkpoint_filename",
            "fraction_done_filename",
            "weight",
            "time_limit",
            "priority",
            "daemon",
            "append_cmdline_args",
            "multi_process",
            "forward_slashes",
            "wait_for_children",
            "device_bound",
            "device_files",
            "source",
            "build_options",
            "api",
            "buffer",
            "steps",
            "launch",
            "setup",
            "finish");

    private static final List<String> STRUCTURAL = List.of("task", "kernel_task", "application", "launch", "buffer");

    /** Baton's own elements that have attributes. */
    private static final List<String> ATTRIBUTED =
            List.of("buffer", "launch", "param", "program", "local", "range", "hits", "stop_when", "swap");

    private final XmlNode element;
    private final List<JobSpec.Warning> warnings;
    private final boolean inKernelTask;
    private final List<XmlNode> nodes = new ArrayList<>();
    private final Set<String> asked = new LinkedHashSet<>();

    Tags(XmlNode element, List<JobSpec.Warning> warnings) {
        this(element, warnings, false);
    }

    private Tags(XmlNode element, List<JobSpec.Warning> warnings, boolean inKernelTask) {
        this.element = element;
        this.warnings = warnings;
        this.inKernelTask = inKernelTask;
        collect(element);
        int broken = element.text().indexOf('<');
        if (inKernelTask && broken >= 0) {
            throw error(
                    line(),
                    "<" + element.name() + "> holds a tag that cannot be read, "
                            + Cursor.quote(element.text()
                                    .substring(broken)
                                    .lines()
                                    .findFirst()
                                    .orElse(""))
                            + ": check its quotes, and write &lt; for < in an attribute");
        }
    }

    /** The stock wrapper looks straight through tags that it does not know, so their contents count as siblings. */
    private void collect(XmlNode parent) {
        for (XmlNode node : parent.children()) {
            if (!node.attribute() || parent.name().equals(element.name())) {
                nodes.add(node);
            }
            if (!inKernelTask && !KNOWN.contains(node.name())) {
                collect(node);
            }
        }
    }

    static BatonException error(int line, String cause) {
        return XmlDocument.error(FILE, line, cause);
    }

    int line() {
        return element.line();
    }

    /** The line of the tag that counts, or else the element's own, as for an attribute. */
    int lineOf(String name) {
        List<XmlNode> found = all(name);
        return found.isEmpty() || found.get(0).attribute()
                ? line()
                : found.get(found.size() - 1).line();
    }

    void warn(int line, String text) {
        warnings.add(new JobSpec.Warning(line, text));
    }

    Tags inside(XmlNode child) {
        return new Tags(child, warnings, inKernelTask || child.name().equals("kernel_task"));
    }

    List<XmlNode> all(String... names) {
        List<String> wanted = List.of(names);
        asked.addAll(wanted);
        List<XmlNode> found = new ArrayList<>();
        for (XmlNode node : nodes) {
            // The stock wrapper ignores attributes, so they must not start to mean something in its elements.
            boolean counts = !node.attribute() || ATTRIBUTED.contains(element.name());
            if (counts && wanted.contains(node.name())) {
                found.add(node);
            }
        }
        return found;
    }

    /** The texts of a tag that may repeat, without the empty ones. */
    List<String> texts(String name) {
        List<String> texts = new ArrayList<>();
        for (XmlNode node : all(name)) {
            if (!value(node).isEmpty()) {
                texts.add(node.text());
            }
        }
        return List.copyOf(texts);
    }

    /** A tag that should be there once. As in the stock wrapper, the last one wins. */
    Optional<XmlNode> last(String name) {
        List<XmlNode> found = all(name);
        if (found.size() > 1) {
            warn(found.get(0).line(), "<" + name + "> is given " + found.size() + " times, and only the last counts");
        }
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get(found.size() - 1));
    }

    String text(String name) {
        Optional<XmlNode> node = last(name);
        return node.isPresent() ? value(node.get()) : "";
    }

    String required(String name) {
        String text = text(name);
        if (text.isEmpty()) {
            throw error(line(), "<" + element.name() + "> has no " + name + misspelling(name));
        }
        return text;
    }

    static String value(XmlNode node) {
        for (XmlNode child : node.children()) {
            if (!child.attribute()) {
                throw error(
                        child.line(),
                        "<" + node.name() + "> holds the tag <" + child.name()
                                + ">: close it first, or write &lt; for <");
            }
        }
        if (node.text().indexOf('\uFFFD') >= 0) {
            throw error(
                    node.line(),
                    "<" + node.name()
                            + "> has bytes that are not UTF-8: save the file as UTF-8, or declare its encoding");
        }
        return node.text();
    }

    /** A number that is not negative. The stock wrapper ignores anything else, and jobs may rely on that. */
    OptionalDouble number(String name) {
        Optional<XmlNode> node = last(name);
        if (node.isEmpty() || node.get().selfClosed()) {
            return OptionalDouble.empty();
        }
        String text = value(node.get());
        try {
            double number = text.isEmpty() ? 0 : Double.parseDouble(text);
            if (number >= 0
                    && Double.isFinite(number)
                    && (text.isEmpty() || !Character.isLetter(text.charAt(text.length() - 1)))) {
                return OptionalDouble.of(number);
            }
        } catch (NumberFormatException e) {
            // The warning below names it.
        }
        warn(node.get().line(), "<" + name + "> is ignored: \"" + text + "\" is not a number such as 2 or 0.5");
        return OptionalDouble.empty();
    }

    /** One of the stock wrapper's switches: on for {@code <name/>} or a whole number other than 0. */
    boolean flag(String name) {
        Optional<XmlNode> node = last(name);
        if (node.isEmpty() || node.get().selfClosed()) {
            return node.isPresent();
        }
        try {
            return Long.decode(value(node.get())) != 0;
        } catch (NumberFormatException e) {
            warn(
                    node.get().line(),
                    "<" + name + "> is off, as in the stock wrapper: write <" + name + "/> or 1 to turn it on");
            return false;
        }
    }

    /** One of Baton's own switches, which is never ignored. */
    boolean option(String name) {
        Optional<XmlNode> node = last(name);
        if (node.isEmpty()) {
            return false;
        }
        return switch (value(node.get()).toLowerCase(Locale.ROOT)) {
            case "", "1", "true", "yes" -> true;
            case "0", "false", "no" -> false;
            default ->
                throw error(
                        node.get().line(),
                        name + " must be 1 or 0, not \"" + node.get().text() + "\"");
        };
    }

    /** Warns of each tag that was not asked for. One that would have been a task is an error, as all are if strict. */
    void rejectTheRest(boolean strict) {
        for (XmlNode node : nodes) {
            if (!asked.contains(node.name()) && (strict || !node.attribute())) {
                String what = (node.attribute() ? "the attribute " + node.name() : "<" + node.name() + ">")
                        + " is not known in <" + element.name() + ">";
                for (String name : asked) {
                    what += near(node.name(), name) && !what.endsWith("?") ? ": did you mean " + name + "?" : "";
                }
                if (strict || STRUCTURAL.contains(node.name())) {
                    throw error(
                            node.line(),
                            what + (node.name().equals("application") ? ", so its task would never run" : ""));
                }
                warn(node.line(), what);
            }
        }
    }

    private String misspelling(String name) {
        for (XmlNode node : nodes) {
            if (!node.name().equals(name) && near(node.name(), name)) {
                return ": is " + node.name() + " on line " + node.line() + " misspelt?";
            }
        }
        return "";
    }

    /** Whether two names differ only in case, or in one short stretch. */
    private static boolean near(String typed, String known) {
        String name = typed.toLowerCase(Locale.ROOT);
        int shorter = Math.min(name.length(), known.length());
        int same = 0;
        while (same < shorter && name.charAt(same) == known.charAt(same)) {
            same++;
        }
        for (int back = 1;
                same < shorter && name.charAt(name.length() - back) == known.charAt(known.length() - back);
                back++) {
            same++;
        }
        return same >= 2 && Math.max(name.length(), known.length()) - same <= (same >= 8 ? 4 : 2);
    }

    /** A short name for the element's contents. */
    String digest() {
        List<String> parts = new ArrayList<>();
        describe(element, parts);
        return Text.digest(parts);
    }

    private static void describe(XmlNode node, List<String> parts) {
        parts.add(node.name() + "=" + node.text());
        for (XmlNode child : node.children()) {
            describe(child, parts);
        }
        parts.add("/");
    }
}
