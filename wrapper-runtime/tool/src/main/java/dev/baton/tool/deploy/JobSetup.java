package dev.baton.tool.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Disk;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.ServerXml;
import dev.baton.tool.packaging.Template;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives a project what makes and validates an app's workunits: templates, limits, rules and a validator.
 *
 * @param baton the command that the validator runs
 */
record JobSetup(Path project, PackagedApp app, Changes changes, Path baton) {
    private static final String SCRIPTS = "/dev/baton/tool/deploy/";
    private static final String VALIDATOR = "validator";
    private static final long DEFAULT_MAX_UPLOAD = 1_000_000_000;

    /** The name of the script that makes workunits. */
    String createWork() {
        return "bin/" + app.name() + "_create_work";
    }

    void provideTemplates(Limits limits, boolean gpu) throws IOException {
        String inputs = provideTemplate("_in", app.template("_in"));
        List<String> fixed = Stream.of(
                        "rsc_memory_bound",
                        "rsc_disk_bound",
                        "rsc_fpops_est",
                        "rsc_fpops_bound",
                        "delay_bound",
                        "min_quorum",
                        "target_nresults")
                .filter(tag -> !ServerXml.of(inputs).all(tag).isEmpty())
                .toList();
        if (!fixed.isEmpty()) {
            changes.warn("templates/" + app.name() + "_in sets " + String.join(", ", fixed)
                    + ", which overrides the rehearsal's limits and the options of create_work");
        }
        String outputs = app.template("_out");
        provideTemplate(
                "_out",
                limits.disk() > DEFAULT_MAX_UPLOAD
                        ? outputs.replace("<max_nbytes>1e9<", "<max_nbytes>" + limits.disk() + "<")
                        : outputs);
        changes.provide(
                createWork(),
                Template.filled(
                        SCRIPTS + "create_work.sh",
                        Map.of(
                                "APP", app.name(),
                                "MEMORY", limits.memory(),
                                "DISK", limits.disk(),
                                "ESTIMATE", String.format(Locale.ROOT, "%.2e", (double) limits.estimate(gpu)),
                                "BOUND", String.format(Locale.ROOT, "%.2e", limits.bound(gpu)),
                                "DELAY", limits.delay())));
    }

    private String provideTemplate(String ending, String text) throws IOException {
        String name = "templates/" + app.name() + ending;
        List<String> wanted = PackagedApp.fileNames(text);
        Optional<List<String>> before =
                ServerFiles.readIfPresent(project.resolve(name)).map(PackagedApp::fileNames);
        String kept = changes.provide(name, text);
        if (!PackagedApp.fileNames(kept).containsAll(wanted)) {
            changes.warn(name + " must name " + wanted + " before you make workunits for this version");
        } else if (before.isPresent() && !before.get().equals(PackagedApp.fileNames(kept))) {
            changes.warn(name + " names other files than before, so the app's unfinished workunits will not validate");
        }
        return kept;
    }

    void provideValidator() throws IOException {
        Optional<Path> rules = app.rules();
        if (rules.isPresent()) {
            Rules.read(rules.get())
                    .requireOutputs(PackagedApp.fileNames(
                            new String(app.template("_out").getBytes(ISO_8859_1), UTF_8)));
        }
        changes.provide(
                "templates/" + app.name() + "_compare.xml",
                rules.isPresent() ? ServerFiles.read(rules.get()) : "<compare>\n</compare>\n");
        String check = app.name() + "_check_result";
        String compare = app.name() + "_compare_results";
        changes.provide("bin/" + check, script("--alone"));
        changes.provide("bin/" + compare, script("--"));
        String options = "--init_script " + check + " --compare_script " + compare;

        String before = ServerFiles.read(project.resolve("config.xml"));
        ServerXml config = ServerXml.of(before);
        Optional<ServerXml> present = validator(config);
        if (present.isPresent() && present.get().isSet("disabled")) {
            changes.warn("the app's validator is disabled in config.xml");
        } else if (present.isPresent() && !present.get().text("cmd").contains(compare)) {
            changes.warn("the app keeps its validator, " + present.get().text("cmd") + ". To use " + Rules.FILE
                    + ", change that to script_validator --app " + app.name() + " " + options);
        } else if (present.isEmpty() && changes.recalled(VALIDATOR).isPresent()) {
            changes.warn("the app's validator has been removed from config.xml, and is not added again");
        } else if (present.isEmpty()) {
            addValidator(before, options);
        }
        changes.remember(VALIDATOR, "added");
        if (!config.isSet("one_result_per_user_per_wu") && !config.isSet("one_result_per_host_per_wu")) {
            changes.warn(
                    "one volunteer can get both results of a quorum: set <one_result_per_user_per_wu> in config.xml");
        }
    }

    private void addValidator(String before, String options) throws IOException {
        // bin/start tells daemons apart by these files, whose default names come from the program's.
        String daemon = """
                <daemon>
                    <cmd>script_validator -d 3 --app %1$s %2$s</cmd>
                    <output>%1$s_validator.log</output>
                    <pid_file>%1$s_validator.pid</pid_file>
                    <lock_file>%1$s_validator.lock</lock_file>
                </daemon>""".formatted(app.name(), options);
        ServerXml config = ServerXml.of(before);
        if (config.all("daemons").isEmpty()) {
            config = ServerXml.of(config.with("boinc", "<daemons/>", "config.xml"));
        }
        changes.edit(
                "config.xml", Optional.of(before), config.with("daemons", daemon, "config.xml"), "add the validator");
        if (!Disk.exists(project.resolve("bin/script_validator"))) {
            changes.warn("the project has no bin/script_validator: copy it from BOINC's sched/");
        }
    }

    /** The daemon that validates the app, and by preference one that is enabled. */
    private Optional<ServerXml> validator(ServerXml config) {
        Pattern forApp = Pattern.compile("\\s--?app\\s+[\"']?" + Pattern.quote(app.name()) + "[\"']?(\\s|$)");
        return config.all("daemon").stream()
                .filter(daemon -> daemon.text("cmd").matches("(?is).*validat.*")
                        && forApp.matcher(daemon.text("cmd")).find())
                .min((one, other) -> Boolean.compare(one.isSet("disabled"), other.isSet("disabled")));
    }

    private String script(String ending) throws IOException {
        String quoted = "'" + baton.toString().replace("'", "'\\''") + "'";
        return Template.filled(
                SCRIPTS + "validate.sh",
                Map.of("BATON", new String(quoted.getBytes(UTF_8), ISO_8859_1), "ENDING", ending, "APP", app.name()));
    }
}
