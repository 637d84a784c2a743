package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Sorts the jars that Maven built and fetched into {@link RuntimeComponents}. */
final class ComponentSorter {
    /** Every package is exported, because the tool uses them from the class path. */
    private static final String DESCRIPTOR = """
            open module %s {
                requires java.logging;
                requires java.xml;
                requires jdk.unsupported;
                uses dev.baton.spi.JobRuntime;
                provides dev.baton.spi.JobRuntime with dev.baton.engine.job.LinkedRuntime;
                %s
            }
            """;

    private final RuntimeComponents components;
    private final Map<Component, Map<String, byte[]>> sorted = new EnumMap<>(Component.class);
    private final StringBuilder notices = new StringBuilder();

    private ComponentSorter(RuntimeComponents components) {
        this.components = components;
    }

    static void sort(List<Path> jars, RuntimeComponents into, Jdk jdk, Path scratch) throws IOException {
        ComponentSorter sorter = new ComponentSorter(into);
        for (Path jar : jars) {
            for (Map.Entry<String, byte[]> file :
                    Jars.read(jar, ComponentSorter::isWanted).entrySet()) {
                sorter.add(jar, file.getKey(), file.getValue());
            }
        }
        for (Component component : Component.values()) {
            Jars.write(into.jar(component), sorter.filesOf(component));
        }
        Files.writeString(into.notices(), Template.text("notices.txt") + sorter.notices);
        sorter.describeModule(jdk, scratch);
    }

    private static boolean isWanted(String name) {
        if (Stream.of(".so", ".dll", ".dylib", ".jnilib", ".a").anyMatch(name::endsWith)) {
            return Stream.of(Target.values()).anyMatch(target -> target.needs(name));
        }
        return name.contains("-INF/")
                ? isNotice(name) || Component.ENGINE.claims(name)
                : !name.equals("module-info.class");
    }

    private static boolean isNotice(String name) {
        return name.startsWith("META-INF/") && (name.contains("LICENSE") || name.contains("NOTICE"));
    }

    private Map<String, byte[]> filesOf(Component component) {
        return sorted.computeIfAbsent(component, unused -> new TreeMap<>());
    }

    private void add(Path jar, String name, byte[] contents) throws IOException {
        Optional<Target> target =
                Stream.of(Target.values()).filter(each -> each.needs(name)).findFirst();
        Optional<Component> component =
                Stream.of(Component.values()).filter(each -> each.claims(name)).findFirst();
        if (target.isPresent()) {
            Path folder = Files.createDirectories(components.natives(target.get()));
            Files.write(folder.resolve(name.substring(name.lastIndexOf('/') + 1)), contents);
        } else if (isNotice(name)) {
            notices.append("\n==== " + jar.getFileName() + ": " + name + " ====\n\n" + new String(contents, UTF_8));
        } else if (component.isPresent()) {
            filesOf(component.get()).put(name, contents);
        } else {
            throw new BatonException(jar + " has " + name + ": say in " + Component.class.getName() + " who gets it");
        }
    }

    private void describeModule(Jdk jdk, Path scratch) throws IOException {
        StringJoiner exports = new StringJoiner("\n");
        StringJoiner jars = new StringJoiner(File.pathSeparator, RuntimeComponents.MODULE + "=", "");
        for (Component component : RuntimeComponents.IN_MODULE) {
            Jars.packages(filesOf(component).keySet())
                    .forEach(name -> exports.add("exports " + name.replace('/', '.') + ";"));
            jars.add(components.jar(component).toString());
        }
        Path source = Files.writeString(
                Files.createDirectories(scratch).resolve("module-info.java"),
                DESCRIPTOR.formatted(RuntimeComponents.MODULE, exports));
        jdk.run("javac", "--release", "17", "--patch-module", jars, "-d", components.directory(), source);
    }
}
