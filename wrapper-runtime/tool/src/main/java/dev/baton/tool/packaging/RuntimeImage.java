package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Links a Java runtime with Baton's native libraries unpacked in it.
 *
 * @param tools the JDK whose jlink runs
 * @param modules the JDK whose modules are linked, which is for the target platform
 */
record RuntimeImage(Parts parts, Target target, Jdk tools, Jdk modules) {
    /** They hold for every JVM started from the image. With them, no library looks for a temporary directory. */
    private static final String BUILT_IN =
            " -XX:-UsePerfData -Djna.nosys=false -Djna.nounpack=true -Djna.noclasspath=true -Djna.platform.library.path= -Dfile.encoding=UTF-8";

    /** Chooses the JDKs. One that is given and cannot run here needs one of the same version that can. */
    static RuntimeImage of(Parts parts, Target target, Optional<Jdk> given, Optional<Jdk> local) throws IOException {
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
        return new RuntimeImage(parts, target, tools, modules);
    }

    /** Links Baton's module in, with its start-up classes ready to be mapped. */
    void linkWrapper(Path image, Path scratch) throws IOException {
        link(image, Parts.MODULE, Parts.MODULE, List.of(parts.jar()));
        if (target == Target.host()) {
            ClassSharing.train(image, scratch, tools.feature());
        }
    }

    /** Links the JDK's modules that an app needs. The app and Baton go on the class path, the app first. */
    List<String> linkApp(Path image, List<Path> jars) throws IOException {
        List<Object> arguments = new ArrayList<>(List.of(
                "--print-module-deps",
                "--ignore-missing-deps",
                "--no-recursive",
                "-q",
                "--multi-release",
                tools.feature()));
        List<Path> own = new ArrayList<>();
        for (Path jar : jars) {
            if (!parts.covers(jar)) {
                own.add(jar);
            }
        }
        arguments.addAll(own);
        String needed = tools.run("jdeps", arguments.toArray()).strip();
        link(
                image,
                "java.logging,java.xml,jdk.unsupported," + needed.substring(needed.lastIndexOf('\n') + 1),
                "ALL-UNNAMED",
                List.of());
        own.add(parts.jar());
        List<String> classPath = new ArrayList<>();
        for (Path jar : own) {
            classPath.add("app/" + classPath.size() + ".jar");
            Files.copy(jar, Files.createDirectories(image.resolve("app")).resolve(classPath.size() - 1 + ".jar"));
        }
        if (target == Target.host()) {
            Tools.run(ClassSharing.java(image), "-Xshare:dump");
        }
        return classPath;
    }

    private void link(Path image, String roots, String nativeUser, List<Path> more) throws IOException {
        StringJoiner path = new StringJoiner(File.pathSeparator)
                .add(modules.home().resolve("jmods").toString());
        more.forEach(jar -> path.add(jar.toString()));
        String options = BUILT_IN + (modules.feature() >= 22 ? " --enable-native-access=" + nativeUser : "");
        List<Object> arguments = new ArrayList<>(List.of(
                "--module-path",
                path,
                "--add-modules",
                roots,
                "--no-header-files",
                "--no-man-pages",
                "--exclude-files=glob:**/keytool*,**/*.lib,**/jrt-fs.jar,**/jexec",
                "--add-options=" + options,
                "--output",
                image));
        if (modules.feature() > 17) {
            // Later JDKs are larger, and stay under a download of 35 MB only without line numbers.
            arguments.add("--strip-java-debug-attributes");
        }
        tools.run("jlink", arguments.toArray());
        Path libraries = image.resolve(target.windows() ? "bin" : "lib");
        for (Path library : Durable.list(parts.natives(target))) {
            Files.copy(library, libraries.resolve(String.valueOf(library.getFileName())));
        }
        Files.copy(parts.notices(), image.resolve("legal/THIRD-PARTY-NOTICES.txt"));
    }
}
