package dev.baton.tool.packaging;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A linked app's jars, sorted by what a runtime does with them.
 *
 * @param own all but the copies of Baton and its GPU bindings, which the runtime has already
 * @param needingModules those whose JDK modules are linked. JNA would ask for the desktop's, which it can do without
 * @param jna the jar with the app's own JNA. One JVM can hold only one under that name, so Baton runs on it too
 */
record AppJars(List<Path> own, List<Path> needingModules, Optional<Path> jna) {
    static AppJars of(List<Path> jars, RuntimeComponents components) throws IOException {
        Set<String> shared = components.sharedPackages();
        List<Path> own = new ArrayList<>();
        List<Path> needingModules = new ArrayList<>();
        Optional<Path> jna = Optional.empty();
        for (Path jar : jars) {
            List<String> names = Jars.names(jar);
            Set<String> packages = Jars.packages(names);
            boolean copy = packages.isEmpty()
                    ? names.stream().anyMatch(name -> name.startsWith("lib/") && name.contains("JCudaDriver"))
                    : shared.containsAll(packages);
            if (!copy) {
                own.add(jar);
                if (!packages.stream().allMatch(name -> Component.JNA.claims(name + "/"))) {
                    needingModules.add(jar);
                }
            }
            if (jna.isEmpty() && names.contains("com/sun/jna/Native.class")) {
                jna = Optional.of(jar);
            }
        }
        return new AppJars(own, needingModules, jna);
    }

    /** Baton's jars for this app. They come first, so that a copy of one inside a jar of the app's is never mixed with them. */
    List<Component> components() {
        return jna.isEmpty() ? List.of(Component.ENGINE, Component.JNA) : List.of(Component.ENGINE);
    }
}
