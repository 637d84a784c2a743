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
    private static final String FOR_BATONS_JNA =
            " -Djna.nounpack=true -Djna.noclasspath=true -Djna.platform.library.path=";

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

    /** Links the wrapper's module in, with its start-up classes ready to be mapped. Returns them, where they can be found out. */
    List<String> linkWrapper(Path image, Path scratch) throws IOException {
        Path module = Files.createDirectories(scratch).resolve("module.jar");
        components.writeModule(module);
        link(image, RuntimeComponents.MODULE, FOR_BATONS_JNA + nativeAccess(RuntimeComponents.MODULE), List.of(module));
        return target == Target.host() ? ClassDataArchive.train(image, scratch, tools.feature()) : List.of();
    }

    /** Links the JDK's modules that an app needs, adds the engine and the app, and returns their class path. */
    List<String> linkApp(Path image, List<Path> given, Path scratch) throws IOException {
        AppJars jars = AppJars.of(given, components);
        link(
                image,
                "java.logging,java.xml,jdk.unsupported," + modulesNeededBy(jars.needingModules()),
                (jars.jna().isEmpty() ? FOR_BATONS_JNA : "") + nativeAccess("ALL-UNNAMED"),
                List.of());
        if (jars.jna().isPresent()) {
            unpackJna(jars.jna().get(), image);
        }
        List<String> classPath = new ArrayList<>();
        Files.createDirectories(image.resolve("app"));
        for (Path jar : jars.classPath(components)) {
            String name = "app/" + classPath.size() + ".jar";
            Files.copy(jar, image.resolve(name));
            classPath.add(name);
        }
        if (target == Target.host()) {
            ClassDataArchive.ofJdkClasses(image, Files.readAllLines(components.startUpClasses()), scratch);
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
        List<Object> arguments = new ArrayList<>(List.of(
                "--module-path",
                path,
                "--add-modules",
                roots,
                "--no-header-files",
                "--no-man-pages",
                "--exclude-files=glob:**/keytool*,**/*.lib,**/jrt-fs.jar,**/jexec",
                "--add-options=" + BUILT_IN + options,
                "--output",
                image));
        if (modules.feature() > 17) {
            // Later JDKs are larger, and stay under a download of 35 MB only without line numbers.
            arguments.add("--strip-java-debug-attributes");
        }
        tools.run("jlink", arguments.toArray());
        for (Path library : Durable.list(components.natives(target))) {
            Files.copy(library, libraries(image).resolve(String.valueOf(library.getFileName())));
        }
        Files.copy(components.notices(), image.resolve("legal/THIRD-PARTY-NOTICES.txt"));
    }
}
