package dev.baton.tool.deploy;

import dev.baton.engine.io.Text;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/**
 * What a deployment would do to a project. Nothing happens before {@link #apply}, so a refusal leaves all as it was.
 *
 * <p>A record in the project has a digest of each text that deployment wrote. A text with another digest is the admin's.
 */
public final class Changes {
    /** The project's directory for what deployment remembers. */
    static final String RECORDS = "baton_deploy/";

    @FunctionalInterface
    interface Action {
        void run() throws IOException;
    }

    private record Step(String description, Action action) {}

    private final Path project;
    private final Path recordFile;
    private final Optional<String> recorded;
    private final Map<String, String> record = new TreeMap<>();
    private final List<Step> steps = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> left = new ArrayList<>();

    Changes(Path project, String app) throws IOException {
        this.project = project;
        recordFile = project.resolve(RECORDS + app + ".properties");
        recorded = ServerFiles.readIfPresent(recordFile);
        Properties properties = new Properties();
        properties.load(new StringReader(recorded.orElse("")));
        properties.stringPropertyNames().forEach(key -> record.put(key, properties.getProperty(key)));
    }

    /** One line for each change. */
    public List<String> descriptions() {
        return steps.stream().map(Step::description).toList();
    }

    public List<String> warnings() {
        return warnings.stream().distinct().toList();
    }

    /** What the admin has to do afterwards, in order. */
    public List<String> left() {
        return List.copyOf(left);
    }

    public void apply() throws IOException {
        for (Step step : steps) {
            step.action().run();
        }
        StringBuilder text =
                new StringBuilder("# What baton deploy wrote, so that it can tell what you have edited.\n");
        record.forEach((key, value) -> text.append(key + "=" + value + "\n"));
        if (!recorded.equals(Optional.of(text.toString()))) {
            ServerFiles.write(recordFile, recorded, text.toString());
        }
    }

    void add(String description, Action action) {
        steps.add(new Step(description, action));
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    void leave(String task) {
        left.add(task);
    }

    Optional<String> recalled(String key) {
        return Optional.ofNullable(record.get(key));
    }

    void remember(String key, String value) {
        record.put(key, value);
    }

    void rememberText(String key, String text) {
        remember(key, digest(text));
    }

    boolean wrote(String key, String text) {
        return digest(text).equals(record.get(key));
    }

    /** Gives a file other contents, which the caller has made from those that it has. */
    void edit(String name, Optional<String> before, String after, String what) {
        if (!before.equals(Optional.of(after))) {
            add(name + ": " + what, () -> ServerFiles.write(project.resolve(name), before, after));
        }
    }

    /** Writes a whole file, unless the admin has edited it. Returns the text that the project will have. */
    String provide(String name, String text) throws IOException {
        Optional<String> present = ServerFiles.readIfPresent(project.resolve(name));
        if (present.isEmpty() || present.get().equals(text) || wrote(name, present.get())) {
            edit(name, present, text, present.isEmpty() ? "add" : "update");
            rememberText(name, text);
            return text;
        }
        String beside = name + ".new";
        Optional<String> offered = ServerFiles.readIfPresent(project.resolve(beside));
        // Each new text is offered once, so that the admin can merge it and remove it.
        if (!wrote(name, text) && !wrote(beside, text) && (offered.isEmpty() || wrote(beside, offered.get()))) {
            edit(beside, offered, text, "add, for you to merge into yours");
            rememberText(beside, text);
        }
        warn(name + " has your edits, and stays as it is");
        return present.get();
    }

    private static String digest(String text) {
        return Text.digest(List.of(text));
    }
}
