package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a task is started with: arguments, directory, environment, descriptors, signals and priority. */
class TaskStartIT extends WrapperHarness {
    private static final String OUT = tag("stdout_filename", "out");

    /** A task that prints each of its arguments in brackets. */
    private static String printing(String arguments, String... tags) {
        return program("/usr/bin/printf", "[%s] " + arguments, OUT + String.join("", tags));
    }

    private String output(String... arguments) throws IOException {
        return client.start(arguments).awaitSuccess().read("out");
    }

    private void moveToAwkwardDirectory() throws IOException {
        client = StandInClient.forProgram(directory.resolve("BOINC data"), WRAPPER);
    }

    @Test
    void nothingIsCutAndEmptyArgumentsSurvive() throws IOException {
        String word = "w".repeat(70_000);
        job(printing("'' \"a b\" it's " + word + " \"\"" + " x".repeat(3000)));
        assertThat(output()).isEqualTo("[][a b][it's][" + word + "][]" + "[x]".repeat(3000));
    }

    @Test
    void anArgumentTooLongForTheSystemFailsTheJob() throws IOException {
        job(printing("w".repeat(3_000_000))).start();
        fails(195, "cannot start", "too long");
    }

    @Test
    void aMacroWithASpaceStaysOneArgument() throws IOException {
        moveToAwkwardDirectory();
        client.input("my in", "");
        job(printing("$PROJECT_DIR/a --in=$PWD -t$NTHREADS boinc_resolve(my in) $HOME"));
        assertThat(output("--nthreads", "3"))
                .isEqualTo("[%s/a][--in=%s][-t3][../../projects/test/0_my in][$HOME]"
                        .formatted(client.project(), client.slot()));
    }

    @Test
    void macrosWorkInDaemons() throws IOException {
        String daemon = script("put seen \"$1 $THREADS\"");
        job(
                        program("/bin/sh", daemon + " $NTHREADS", "<daemon/>", tag("setenv", "THREADS=$NTHREADS")),
                        task("await seen"))
                .start("--nthreads", "5")
                .awaitSuccess();
        assertThat(file("seen")).hasContent("5 5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/bin/pwd", "linked", "local", "./local", "$PROJECT_DIR/0_linked", "a/b/inner", "inner"})
    void execDirWorksWithAnyApplicationPath(String application) throws IOException {
        Files.createDirectories(file("a/b"));
        for (Path place : List.of(client.output("linked"), file("local"), file("a/b/inner"))) {
            Files.createSymbolicLink(place, Path.of("/bin/sh"));
        }
        job(program(application, application.endsWith("pwd") ? "" : "-c pwd", tag("exec_dir", "a/b"), OUT));
        assertThat(output()).isEqualTo(file("a/b") + "\n");
    }

    @Test
    void anUnassignedGpuNumberStaysAndIsExplained() throws IOException {
        job(printing("$GPU_DEVICE_NUM"));
        assertThat(output()).isEqualTo("[$GPU_DEVICE_NUM]");
        assertThat(client.log()).contains("$GPU_DEVICE_NUM stays as it is: no GPU was assigned");
    }

    @ParameterizedTest
    @CsvSource({
        "--seed 4 --nthreads 2, [own][--seed][4][plain]",
        "--nthreads 2 --passthrough_child --nthreads 4, [own][--nthreads][4][plain]"
    })
    void argumentsReachTheTaskThatAsksForThem(String arguments, String expected) throws IOException {
        job(printing("own", "<append_cmdline_args/>"), printing("plain"));
        assertThat(output(arguments.split(" "))).isEqualTo(expected);
    }

    @Test
    void anArgumentThatNoTaskTakesIsRefused() throws IOException {
        job(printing("own")).start("--seed");
        fails(206, "unknown option --seed");
    }

    @Test
    void stdioGoesThroughLinksAndIsRelativeToTheSlot() throws IOException {
        client.input("in", "text\n");
        Path out = client.output("out");
        Files.createDirectory(file("sub"));
        job(program(
                        "/bin/sh",
                        "-c 'cat; echo oops >&2'",
                        tag("exec_dir", "sub"),
                        tag("stdin_filename", "in"),
                        OUT,
                        tag("stderr_filename", "err")))
                .start()
                .awaitSuccess();
        assertThat(out).hasContent("text");
        assertThat(file("err")).hasContent("oops");
    }

    @Test
    void theTaskGetsTheClientsEnvironmentWithItsOwnSettingsAndNothingElse() throws IOException {
        List<String> given =
                List.of("JAVA_TOOL_OPTIONS=-XX:NoSuchOption", "LD_LIBRARY_PATH=.:../..", "LC_ALL=xx_XX", "KEPT=a b");
        List<String> command = new ArrayList<>(List.of("env", "-i", "X=old"));
        command.addAll(given);
        command.add(WRAPPER.toString());
        client = new StandInClient(directory, 0, command);
        job(program(
                "/usr/bin/env",
                "",
                OUT,
                tag("setenv", "X=new:$X"),
                tag("setenv", "Y=$Y:first"),
                tag("setenv", "Z=a=$KEPT")));
        List<String> expected = new ArrayList<>(given);
        expected.addAll(List.of("X=new:old", "Y=first", "Z=a=$KEPT"));
        assertThat(output().lines()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void theTaskHasNoDescriptorsOrSignalSettingsOfTheWrapper() throws IOException {
        client = new StandInClient(
                directory, 0, List.of("sh", "-c", "trap '' PIPE HUP; exec \"$0\" 7</dev/null", WRAPPER.toString()));
        job(program("/bin/ls", "/proc/self/fd", OUT), program("/bin/grep", "-E ^Sig(Blk|Ign) /proc/self/status", OUT));
        // The fourth descriptor is the directory that ls is reading.
        assertThat(output().lines())
                .containsExactly("0", "1", "2", "3", "SigBlk:\t0000000000000000", "SigIgn:\t0000000000000000");
    }

    /** {@code script} gives its command a terminal. With {@code exec} the wrapper leads that terminal's session. */
    @ParameterizedTest
    @ValueSource(strings = {"\"$WRAPPER\" --use_tstp; exit", "exec \"$WRAPPER\" --use_tstp"})
    void aTaskThatTouchesTheClientsTerminalRunsOnAndCanBeSuspended(String line) throws IOException {
        client = new StandInClient(directory, 0, List.of("script", "-qec", line, "/dev/null"));
        client.environment("WRAPPER", WRAPPER.toString()).environment("SHELL", "/bin/sh");
        job(task("stty -echo || exit; stty echo </dev/tty; mkfifo gate; put task $$; read line <gate"))
                .start();
        awaitFile("task").suspend().await("it is stopped", () -> state("task") == 'T');
        client.resume();
        write("gate", "open\n");
        client.awaitSuccess();
    }

    /** The shell makes the names, as this JVM may itself have no locale. */
    @Test
    void accentedPathsWorkWithNoLocale() throws IOException {
        write(
                "enter",
                "mkdir données; mv job.xml données; cd données; mkdir été; ln -s /bin/sh outil-é; exec env -i \"$1\"");
        client = new StandInClient(
                directory,
                0,
                List.of("sh", "-c", "sh enter \"$0\" && cat */sortie* >out; rm -r donn*", WRAPPER.toString()));
        job(program("outil-é", "-c 'pwd; echo $0' ñ", tag("exec_dir", "été"), tag("stdout_filename", "sortie-é")))
                .start()
                .awaitExit();
        assertThat(lines("out")).as(client.log()).containsExactly(client.slot() + "/données/été", "ñ");
    }

    /** A client starts a wrapper at niceness 10. */
    @ParameterizedTest
    @CsvSource({
        "false, , , 19",
        "false, 2, , 10",
        "false, 2, process_priority=0, 19",
        "false, 1, no_priority_change=1, 10",
        "true, , , 10",
        "true, , process_priority=0, 10",
        "true, 1, , 19",
        "true, , process_priority_special=0, 19",
        "true, 1, process_priority_special=1, 10"
    })
    void priorityFollowsTheVolunteerThenTheJobAndAGpuJobKeepsItsOwn(
            boolean gpu, Integer priority, String setting, int niceness) throws IOException {
        client = new StandInClient(
                directory,
                0,
                List.of("sh", "-c", "nice >base; exec nice -n $((10 - $(nice))) \"$0\"", WRAPPER.toString()));
        if (setting != null) {
            client.set(setting.split("=")[0], setting.split("=")[1]);
        }
        job(program("/usr/bin/nice", "", OUT, priority == null ? "" : tag("priority", priority)))
                .moveTo(gpu ? Place.gpu("ATI", 0) : Place.CPU);
        String seen = output();
        assumeTrue(Integer.parseInt(client.read("base").strip()) <= 10, "the tests run at too low a priority");
        assertThat(seen).isEqualTo(niceness + "\n");
    }
}
