package dev.baton.tool.deploy;

import dev.baton.BatonException;
import dev.baton.tool.packaging.ServerXml;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds plan classes to a project's {@code plan_class_spec.xml}, and keeps those that the project has. */
final class PlanClassFile {
    private static final String NAME = "plan_class_spec.xml";

    private final Changes changes;
    private final Optional<String> before;
    /** For each class in use, an app version that has it. */
    private final Map<String, VersionName> inUse = new TreeMap<>();

    private final Set<String> sharedWithOtherApps;
    private final List<String> done = new ArrayList<>();
    private String text;

    PlanClassFile(Path project, Changes changes, String app, Collection<VersionName> active) throws IOException {
        this.changes = changes;
        before = ServerFiles.readIfPresent(project.resolve(NAME));
        text = before.orElse("<plan_classes>\n</plan_classes>\n");
        active.forEach(version -> inUse.putIfAbsent(version.planClass(), version));
        inUse.remove("");
        sharedWithOtherApps = active.stream()
                .filter(version -> !version.app().equals(app))
                .map(VersionName::planClass)
                .collect(Collectors.toSet());
    }

    boolean isForGpus(String name) {
        return definition(name)
                .filter(planClass -> !(planClass.text("gpu_type") + planClass.text("gpu_type_regex")).isEmpty())
                .isPresent();
    }

    private boolean defines(String name) {
        return definition(name).isPresent();
    }

    /** Adds or updates a class, unless it is the admin's or another app relies on it. */
    void provide(PlanClass wanted) {
        String key = "plan_class." + wanted.name();
        boolean shared = sharedWithOtherApps.contains(wanted.name());
        if (!defines(wanted.name()) && shared) {
            add(builtIn(wanted.name()), "keep the built-in ");
        }
        Optional<ServerXml> present = definition(wanted.name());
        if (present.isEmpty()) {
            add(wanted, "add ");
        } else if (!compact(present.get().toString()).equals(compact(wanted.xml()))) {
            if (shared || !changes.wrote(key, compact(present.get().toString()))) {
                warnOfMisfit(present.get(), wanted);
                return;
            }
            text = present.get().replacedBy(wanted.xml().indent(4).strip());
            done.add("update " + wanted.name());
        }
        changes.rememberText(key, compact(wanted.xml()));
    }

    /** Makes sure of a class that Baton has no view on, such as {@code mt}. */
    void require(String name) {
        if (!defines(name) && BuiltInClasses.named(name).isEmpty() && !inUse.containsKey(name)) {
            throw new BatonException("the project has no plan class " + name + ", and its name does not say which GPUs"
                    + " it is for: define it in " + NAME + ", or package the app without --plan-class");
        } else if (!defines(name) && before.isPresent()) {
            add(builtIn(name), "add the built-in ");
        }
    }

    /** Plans the write. A new file would put an end to the built-in classes, so it gets those that are in use. */
    void finish(Collection<VersionName> deployed) {
        if (before.isEmpty() && done.isEmpty()) {
            return;
        }
        deployed.forEach(version -> inUse.putIfAbsent(version.planClass(), version));
        Set<String> defined = ServerXml.of(text).all("plan_class").stream()
                .map(planClass -> planClass.text("name"))
                .collect(Collectors.toSet());
        inUse.forEach((name, version) -> {
            if (name.isEmpty() || defined.contains(name)) {
                return;
            } else if (before.isEmpty()) {
                add(builtIn(name), "keep the built-in ");
            } else {
                changes.warn(NAME + " has no class " + name + ", so " + version + " gets no work");
            }
        });
        if (before.isEmpty()) {
            changes.warn(NAME + " is new, and replaces the scheduler's built-in plan classes. It keeps those in use;"
                    + " an app that you add later needs its class written there");
        }
        changes.edit(NAME, before, text, String.join(", ", done));
    }

    private PlanClass builtIn(String name) {
        return BuiltInClasses.named(name)
                .orElseThrow(() -> new BatonException(inUse.get(name) + " relies on the plan class " + name
                        + ", which a " + NAME + " would switch off and Baton cannot restate: write that file with"
                        + " all of the project's classes first"));
    }

    private void warnOfMisfit(ServerXml present, PlanClass wanted) {
        List<String> lacking = new ArrayList<>();
        wanted.tags().forEach((tag, value) -> {
            String given = present.text(tag);
            boolean tooLow = tag.startsWith("min_") && !(isNumber(given) && number(given) >= number(value));
            if (tooLow || (tag.matches("opencl|cuda|double_precision_fp") && !present.isSet(tag))) {
                lacking.add("<" + tag + ">" + value + "</" + tag + ">");
            }
        });
        String newest = present.text("max_nvidia_compcap");
        if (isNumber(newest)
                && number(newest) > 0
                && number(newest) < number(wanted.tags().getOrDefault("min_nvidia_compcap", "0"))) {
            throw new BatonException("the project's plan class " + wanted.name() + " matches only cards that are too"
                    + " old for this app: package it without --plan-class, and deploy makes classes that fit");
        }
        changes.warn("the plan class " + wanted.name() + " is the project's own, and stays as it is"
                + (lacking.isEmpty() ? "" : ", though the app needs " + String.join(" ", lacking)));
    }

    private void add(PlanClass planClass, String verb) {
        text = ServerXml.of(text).with("plan_classes", planClass.xml(), NAME);
        done.add(verb + planClass.name());
    }

    private Optional<ServerXml> definition(String name) {
        return ServerXml.of(text).all("plan_class").stream()
                .filter(planClass -> planClass.text("name").equals(name))
                .findFirst();
    }

    private static String compact(String xml) {
        return xml.replaceAll("\\s", "");
    }

    private static boolean isNumber(String text) {
        return text.matches("\\d+(\\.\\d*)?");
    }

    private static double number(String text) {
        return Double.parseDouble(text);
    }
}
