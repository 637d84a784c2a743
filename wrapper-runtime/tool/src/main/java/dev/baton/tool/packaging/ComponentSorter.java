package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

    private ComponentSorter(RuntimeComponents components) {
        this.components = components;
    }

    /** The sources are those that {@link Licences#collect} takes. */
    static void sort(List<Path> jars, Path sources, RuntimeComponents into, Jdk jdk, Path scratch) throws IOException {
        ComponentSorter sorter = new ComponentSorter(into);
        for (Path jar : jars) {
            Set<Component> holders = EnumSet.noneOf(Component.class);
            for (Map.Entry<String, byte[]> file :
                    Jars.read(jar, ComponentSorter::isWanted).entrySet()) {
                sorter.add(jar, file.getKey(), file.getValue()).ifPresent(holders::add);
            }
            for (Component holder : holders) {
                Licences.collect(jar, sources, into.licences(holder));
            }
        }
        Map<String, byte[]> all = new TreeMap<>();
        sorter.sorted.values().forEach(all::putAll);
        Set<String> unused = UsedClasses.unusedAmong(all);
        for (Component component : Component.values()) {
            sorter.filesOf(component).keySet().removeAll(unused);
            Jars.write(into.jar(component), sorter.filesOf(component));
        }
        sorter.describeModule(jdk, scratch);
    }

    private static boolean isWanted(String name) {
        if (Stream.of(".so", ".dll", ".dylib", ".jnilib", ".a").anyMatch(name::endsWith)) {
            return Stream.of(Target.values()).anyMatch(target -> target.needs(name));
        }
        return name.contains("-INF/") ? Component.ENGINE.claims(name) : !name.equals("module-info.class");
    }

    private Map<String, byte[]> filesOf(Component component) {
        return sorted.computeIfAbsent(component, unused -> new TreeMap<>());
    }

    /** Returns the component that gets the file, which for a native library is none. */
    private Optional<Component> add(Path jar, String name, byte[] contents) throws IOException {
        Optional<Target> target =
                Stream.of(Target.values()).filter(each -> each.needs(name)).findFirst();
        if (target.isPresent()) {
            Path folder = Files.createDirectories(components.natives(target.get()));
            Files.write(folder.resolve(name.substring(name.lastIndexOf('/') + 1)), contents);
            return Optional.empty();
        }
        Component component = Stream.of(Component.values())
                .filter(each -> each.claims(name))
                .findFirst()
                .orElseThrow(() -> new BatonException(
                        jar + " has " + name + ": say in " + Component.class.getName() + " who gets it"));
        filesOf(component).put(name, contents);
        return Optional.of(component);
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
