package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Links a Java runtime with Baton's native libraries unpacked in it.
 *
 * @param tools the JDK whose jlink runs
 * @param modules the JDK whose modules are linked, which is for the target platform
 */
record RuntimeImage(RuntimeComponents components, Target target, Jdk tools, Jdk modules) {
    /** They hold for every JVM started from the image. With them, no library looks for a temporary directory. */
    private static final String BUILT_IN = " -XX:-UsePerfData -Djna.nosys=false -Dfile.encoding=UTF-8";

    /** They spare JNA a search of the system's libraries at each start, which an app with its own JNA may rely on. */
    static final String FOR_BATONS_JNA = " -Djna.nounpack=true -Djna.noclasspath=true -Djna.platform.library.path=";

    /** Chooses the JDKs. One that is given and cannot run here needs one of the same version that can. */
    static RuntimeImage of(RuntimeComponents components, Target target, Optional<Jdk> given, Optional<Jdk> local)
            throws IOException {
        if (given.isEmpty() && target != Target.host()) {
            throw new BatonException("a package for " + target + " needs a JDK for that platform: give --jdk");
        } else if (given.isPresent() && given.get().isForWindows() != target.windows()) {
            throw new BatonException(given.get().home() + " is not a JDK for " + target);
        }
        Jdk tools = given.isPresent() && target == Target.host()
                ? given.get()
                : local.isPresent() ? local.get() : Jdk.installed();
        Jdk modules = given.orElse(tools);
        if (tools.feature() != modules.feature() || tools.feature() < 17) {
            throw new BatonException(
                    "linking Java " + modules.feature() + " needs the same version here, 17 or later, and "
                            + tools.home() + " is " + tools.feature() + ": set JAVA_HOME");
        }
        return new RuntimeImage(components, target, tools, modules);
    }

    void linkWrapper(Path image, Path scratch) throws IOException {
        Path module = Files.createDirectories(scratch).resolve("module.jar");
        components.writeModule(module);
        link(image, RuntimeComponents.MODULE, FOR_BATONS_JNA + nativeAccess(RuntimeComponents.MODULE), List.of(module));
    }

    /** Links the whole of each JDK module that an app needs, and adds Baton's jars. Returns the class path of those. */
    List<String> linkApp(Path image, AppJars jars) throws IOException {
        link(
                image,
                "java.logging,java.xml,jdk.unsupported," + modulesNeededBy(jars.needingModules()),
                (jars.jna().isEmpty() ? FOR_BATONS_JNA : "") + nativeAccess("ALL-UNNAMED"),
                List.of());
        if (jars.jna().isPresent()) {
            unpackJna(jars.jna().get(), image);
        }
        List<String> classPath = new ArrayList<>();
        for (Component component : jars.components()) {
            String name = "lib/" + component.jarName();
            Files.copy(components.jar(component), image.resolve(name));
            classPath.add(name);
        }
        return classPath;
    }

    private String modulesNeededBy(List<Path> jars) throws IOException {
        List<Object> arguments = new ArrayList<>(List.of(
                "--print-module-deps",
                "--ignore-missing-deps",
                "--no-recursive",
                "-q",
                "--multi-release",
                tools.feature()));
        arguments.addAll(jars);
        String needed = tools.run("jdeps", arguments.toArray()).strip();
        return needed.substring(needed.lastIndexOf('\n') + 1);
    }

    /** JNA's classes work only with the native library of their own version. */
    private void unpackJna(Path jar, Path image) throws IOException {
        Map<String, byte[]> found = Jars.read(jar, name -> Component.JNA.claims(name) && target.needs(name));
        if (found.isEmpty()) {
            throw new BatonException("the JNA in " + jar + " has no native library for " + target);
        }
        for (Map.Entry<String, byte[]> library : found.entrySet()) {
            String name = library.getKey();
            Files.write(libraries(image).resolve(name.substring(name.lastIndexOf('/') + 1)), library.getValue());
        }
    }

    private Path libraries(Path image) {
        return image.resolve(target.windows() ? "bin" : "lib");
    }

    private String nativeAccess(String module) throws IOException {
        return modules.feature() >= 22 ? " --enable-native-access=" + module : "";
    }

    private void link(Path image, String roots, String options, List<Path> more) throws IOException {
        StringJoiner path = new StringJoiner(File.pathSeparator)
                .add(modules.home().resolve("jmods").toString());
        more.forEach(jar -> path.add(jar.toString()));
        tools.run(
                "jlink",
                "--module-path",
                path,
                "--add-modules",
                roots,
                "--no-header-files",
                "--no-man-pages",
                "--exclude-files=glob:**/keytool*,**/*.lib,**/jrt-fs.jar,**/jexec",
                // Line numbers and the names of variables are a quarter of the classes' size.
                "--strip-java-debug-attributes",
                "--add-options=" + BUILT_IN + options,
                "--output",
                image);
        if (!target.windows()) {
            ElfFile.strip(image.resolve("lib/server/libjvm.so"));
        }
        for (Path library : Durable.list(components.natives(target))) {
            Files.copy(library, libraries(image).resolve(String.valueOf(library.getFileName())));
        }
    }
}
