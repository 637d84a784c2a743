package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The distribution's folder that every runtime is made from: a jar for each {@link Component}, native libraries and licences. */
record RuntimeComponents(Path directory) {
    static final String MODULE = "dev.baton";
    static final String IN_IMAGE = "lib/baton";

    /** What the wrapper's runtime has. As one module they need no desktop module, and class sharing survives a copy. */
    static final List<Component> IN_MODULE = List.of(Component.ENGINE, Component.JNA, Component.WRAPPER);

    /** Those of the distribution that is running. */
    static RuntimeComponents own() throws IOException {
        RuntimeComponents components = new RuntimeComponents(Path.of(System.getProperty("java.home"), IN_IMAGE));
        if (!Disk.exists(components.jar(Component.ENGINE))) {
            throw new BatonException("packaging needs the whole distribution: run it as bin/baton");
        }
        return components;
    }

    Path jar(Component component) {
        return directory.resolve(component.jarName());
    }

    Path moduleDescriptor() {
        return directory.resolve("module-info.class");
    }

    /** The list of the classes that such a job loads. */
    Path classesOf(Training.Job job) {
        return directory.resolve(job.name().toLowerCase(Locale.ROOT) + "-classes.txt");
    }

    Path natives(Target target) {
        return directory.resolve(target.toString());
    }

    Path licences(Component component) {
        return directory.resolve("licences").resolve(component.name().toLowerCase(Locale.ROOT));
    }

    /** The packages of Baton itself, and of the GPU bindings whose types it shares with an app. */
    Set<String> sharedPackages() throws IOException {
        Set<String> packages = new TreeSet<>();
        for (Component component : Component.values()) {
            packages.addAll(Jars.packages(Jars.names(jar(component))));
        }
        packages.removeIf(name -> !Component.ENGINE.claims(name + "/"));
        return packages;
    }

    /** Writes the wrapper's module as a jar. */
    void writeModule(Path jar) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        for (Component component : IN_MODULE) {
            files.putAll(Jars.read(jar(component), name -> true));
        }
        // JNA does without this where it has a StackWalker, and loading it takes a twentieth of a start.
        files.remove("com/sun/jna/SecurityManagerExposer.class");
        files.put("module-info.class", Files.readAllBytes(moduleDescriptor()));
        Jars.write(jar, files);
    }
}
