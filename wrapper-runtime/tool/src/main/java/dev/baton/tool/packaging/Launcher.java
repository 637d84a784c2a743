package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.run.WrapperMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * A program that starts a class in a runtime image: a shell script, or on Windows a small executable.
 *
 * @param classPath jars within the image; none for one of Baton's own classes
 * @param inSlot whether a client may start it
 */
record Launcher(String mainClass, List<String> options, List<String> classPath, boolean inSlot) {
    /** The version of BOINC's API that Baton follows. From 7.5 on, the client names the GPU in init_data.xml. */
    static final String API_VERSION = "8.3.0";

    /** For a process that mostly waits: quick to start, small, and hardly ever woken. */
    private static final List<String> LIGHT = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xms4m",
            "-Xmn2m",
            "-Xmx1g",
            "-XX:-MaxFDLimit",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:GuaranteedSafepointInterval=0",
            "-XX:AsyncDeflationInterval=0",
            "-XX:ArchiveRelocationMode=0");

    static final Launcher WRAPPER = new Launcher(WrapperMain.class.getName(), LIGHT, List.of(), true);
    static final Launcher TOOL = new Launcher("dev.baton.tool.commands.BatonCommand", LIGHT, List.of(), false);

    /** Writes a launcher that lives in the image's own {@code bin}. */
    void writeInto(Path image, String name, Target target, Optional<Jdk> jdk) throws IOException {
        if (target.windows()) {
            compile(image.resolve("bin/" + name + ".exe"), "", jdk.orElseThrow());
        } else {
            script(image.resolve("bin/" + name), "baton_home=$baton_here/..\n");
        }
    }

    /** Writes a launcher that first unpacks the archive of that name, beside it, which holds these files. */
    void writeBeside(Path file, String runtime, Map<String, Path> contents, Target target, Optional<Jdk> jdk)
            throws IOException {
        List<String> checked = contents.keySet().stream()
                .filter(name -> !name.startsWith("legal/") && !name.startsWith("conf/"))
                .toList();
        if (!target.windows()) {
            script(
                    file,
                    Tools.resource("unpack.sh")
                            .replace("@RUNTIME@", runtime)
                            .replace("@FILES@", String.join(" ", checked)));
            return;
        }
        StringJoiner names = new StringJoiner(", ", "#define FILES ", "\n");
        StringJoiner sizes = new StringJoiner(", ", "#define SIZES ", "\n");
        for (String name : checked) {
            names.add("L" + literal(name.replace('/', '\\')));
            sizes.add(String.valueOf(Files.size(Objects.requireNonNull(contents.get(name)))));
        }
        compile(file, "#define RUNTIME L" + literal(runtime) + "\n" + names + sizes, jdk.orElseThrow());
    }

    private List<String> allOptions() {
        List<String> all = new ArrayList<>(options);
        all.add("-D" + Arguments.DECLARED + "=" + API_VERSION);
        return all;
    }

    private void script(Path file, String findRuntime) throws IOException {
        StringJoiner words = new StringJoiner(" ");
        allOptions().forEach(option -> words.add(quoted(option)));
        if (classPath.isEmpty()) {
            words.add("-m " + Parts.MODULE + "/" + mainClass);
        } else {
            words.add("-cp \"$baton_home/" + String.join(":$baton_home/", classPath) + "\" " + quoted(mainClass));
        }
        Files.writeString(
                file,
                Tools.resource("launcher.sh")
                        .replace("@API_VERSION@", API_VERSION)
                        .replace("@FIND_RUNTIME@", findRuntime + (inSlot ? Tools.resource("guard.sh") : ""))
                        .replace("@JAVA_ARGUMENTS@", words.toString()));
        Platform.current().setMode(file, 0755);
    }

    private void compile(Path file, String definitions, Jdk jdk) throws IOException {
        List<String> all = new ArrayList<>(
                allOptions().stream().map(option -> option.replace("@", "@@")).toList());
        all.add(
                classPath.isEmpty()
                        ? "-Djdk.module.main=" + Parts.MODULE
                        : "-Djava.class.path=@\\" + String.join(";@\\", classPath));
        Path scratch = Files.createDirectories(file.resolveSibling(".launcher"));
        try {
            Files.writeString(
                    scratch.resolve("config.h"),
                    definitions
                            + "#define API_VERSION " + literal(API_VERSION) + "\n#define MAIN_CLASS "
                            + literal(mainClass.replace('.', '/'))
                            + "\n#define OPTIONS "
                            + all.stream().map(Launcher::literal).collect(Collectors.joining(", ")) + "\n");
            Path source = Files.writeString(scratch.resolve("launcher.c"), Tools.resource("launcher.c"));
            Path include = jdk.home().resolve("include");
            Tools.run(
                    "x86_64-w64-mingw32-gcc",
                    "-Os",
                    "-s",
                    "-Wl,--no-insert-timestamp",
                    "-I" + include,
                    "-I" + include.resolve("win32"),
                    "-o",
                    scratch.resolve("launcher.exe"),
                    source,
                    "-lsetupapi");
            Files.move(scratch.resolve("launcher.exe"), file);
        } catch (IOException e) {
            throw new BatonException(
                    "a Windows launcher needs MinGW (Debian: gcc-mingw-w64-x86-64-win32): " + Text.cause(e), e);
        } finally {
            Durable.deleteTree(scratch);
        }
    }

    private static String quoted(String word) {
        return word.matches("[-+:=.\\w]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static String literal(String text) {
        return "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
    }
}
