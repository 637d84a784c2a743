package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no client, a folder's earlier run counts only while nothing that it was made from has changed. */
class EarlierRunIT extends WrapperHarness {
    private static final String ZIP = tag("zip_output", tag("zipfilename", "out.zip") + tag("filename", "\\.dat$"));
    private static final String SAVING = tag("checkpoint_filename", "restart") + tag("stdout_filename", "out");

    private Process start(Path program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(client.slot().toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile());
        builder.environment().put("POCL_CACHE_DIR", directory.resolve("pocl").toString());
        return builder.start();
    }

    /** Returns the log. */
    private String expect(int status, Process process) throws Exception {
        int found = process.waitFor();
        String log = Files.readString(directory.resolve("log"));
        assertThat(found).as(log).isEqualTo(status);
        return log;
    }

    private String run() throws Exception {
        return expect(0, start(WRAPPER));
    }

    private String runAgain() throws Exception {
        return expect(0, start(WRAPPER.resolveSibling("baton"), "run", ".", "--again"));
    }

    private void interrupt(boolean kill) throws Exception {
        Process process = start(WRAPPER);
        eventually(() -> "the task is running", () -> Files.exists(file("../../ready")));
        (kill ? process.destroyForcibly() : stop(process)).waitFor();
        signal("../../go");
    }

    private static Process stop(Process process) {
        process.destroy();
        return process;
    }

    private List<String> zipped() throws IOException {
        List<String> entries = new ArrayList<>();
        try (ZipFile zip = new ZipFile(file("out.zip").toFile())) {
            for (var entry : zip.stream().toList()) {
                entries.add(entry + "=" + new String(zip.getInputStream(entry).readAllBytes(), UTF_8).strip());
            }
        }
        return entries;
    }

    @Test
    void againBeginsWithTheUsersFilesAloneAndDeletesNothing() throws Exception {
        write("in", "old");
        job(
                task(
                        "[ -e restart ] && echo resumed || echo began; touch restart; echo x >>counter; cat in >>r.dat",
                        SAVING),
                ZIP);
        run();
        write("in", "new");
        write("notes", "mine");
        runAgain();
        assertThat(zipped()).containsExactly("r.dat=new");
        assertThat(List.of(client.read("out"), client.read("counter"), client.read("notes")))
                .containsExactly("began\n", "x\n", "mine");
        assertThat(file("baton_state/earlier")).isDirectoryRecursivelyContaining("glob:**/r.dat");
        Files.delete(file("out.zip"));
        runAgain();
        assertThat(zipped()).containsExactly("r.dat=new");
    }

    @Test
    void aFinishedJobRunsAgainOnlyAfterARealEdit() throws Exception {
        write("in", "1");
        Files.write(file("in.zip"), zip("a", "1", "gone", "1"));
        job(unzip("in.zip"), task("echo >>../../runs; cat in a gone >>r.dat; true"), ZIP);
        run();
        write("in", "1");
        write("notes", "mine");
        assertThat(run()).contains("--again");
        assertThat(lines("../../runs")).hasSize(1);
        write("in", "2");
        assertThat(run()).contains("in has changed");
        assertThat(zipped()).containsExactly("r.dat=211");
        Files.write(file("in.zip"), zip("a", "3"));
        run();
        assertThat(zipped()).containsExactly("r.dat=23");
        write("script1", "echo edited >r.dat");
        run();
        assertThat(zipped()).containsExactly("r.dat=edited");
        Files.delete(file("r.dat"));
        run();
        assertThat(file("r.dat")).hasContent("edited");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEditedProgramStartsOnlyItsOwnTaskOver(boolean killed) throws Exception {
        String program =
                "#!/bin/sh\n[ -e restart ] && echo resumed || echo %s; touch restart ../../ready; [ -e ../../go ] || exec sleep 60\n";
        write("app", program.formatted("old"));
        Files.setPosixFilePermissions(file("app"), PosixFilePermissions.fromString("rwx------"));
        job(task("echo once >>../../first"), program("app", "", SAVING));
        interrupt(killed);
        write("app", program.formatted("edited"));
        run();
        assertThat(lines("out")).containsExactly("edited");
        assertThat(lines("../../first")).hasSize(1);
    }

    @Test
    void aCopyOfAStoppedJobsFolderResumes() throws Exception {
        job(task("[ -e restart ] && echo resumed || echo began; touch restart ../../ready; await ../../go", SAVING));
        interrupt(false);
        expect(0, start(Path.of("/bin/sh"), "-c", "cd ..; mv 0 moved; cp -r moved 0"));
        run();
        assertThat(lines("out")).containsExactly("began", "resumed");
    }

    @Test
    void anEditedKernelOrIncludeRunsAgainFromTheOriginalInput() throws Exception {
        write("x", "0");
        write("more.h", "#define MORE 1");
        write("k.cl", "#include \"more.h\"\nkernel void f(global uchar *x) { x[0] += MORE; }");
        job("""
                <kernel_task><source>k.cl</source><buffer name="x" type="uchar" count="1" input="x" output="x"/>
                <steps>1</steps><launch kernel="f" global="1" args="x"/></kernel_task>
                """);
        run();
        run();
        assertThat(file("x")).hasContent("1");
        write("more.h", "#define MORE 2");
        run();
        assertThat(file("x")).hasContent("2");
        write("k.cl", client.read("k.cl").replace("+=", "+= 2 *"));
        run();
        assertThat(file("x")).hasContent("4");
    }

    @Test
    void aFileThatChangedDuringTheRunIsNeverPutBackUnasked() throws Exception {
        write("settings", "old");
        write(".git/index", "old");
        job(task("[ -e ../../go ] || { echo new | tee settings .git/index .git/object; touch ../../go; }"));
        run();
        write("script1", "cat settings .git/* >result");
        for (int start = 0; start < 2; start++) {
            assertThat(expect(206, start(WRAPPER))).contains("settings changed during the earlier run");
        }
        assertThat(runAgain()).contains("settings has changed since the earlier run began, and stays");
        assertThat(lines("result")).containsExactly("new", "new", "new");
    }
}
