package dev.baton.samples;

import static dev.baton.samples.WindowsJob.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How tasks start and end on Windows. */
class TasksUnderWine {
    private static List<String> values(WindowsJob job, String label) {
        return job.output().stream()
                .filter(line -> line.startsWith(label + "="))
                .map(line -> line.substring(label.length() + 1))
                .toList();
    }

    @Test
    void theCommandLineReachesTheTaskAsItIsWritten() throws Exception {
        String words = "describe  C:\\dir\\ 'not one' \"two words\" \\\"x %PATH% Łódź";
        try (WindowsJob job = WindowsJob.of(task(words, "")
                + task(
                        "describe $PROJECT_DIR $PWD \"$PWD\\a b\" boinc_resolve(in)",
                        "<stdin_filename>in</stdin_filename>")
                + task("describe boinc_resolve(in)", "<forward_slashes/><append_cmdline_args/>"))) {
            String in = job.client.input("in", "hello").getFileName().toString();
            String slot = Wine.name(job.client.slot());
            job.client.start("--extra");
            job.finish();
            assertThat(values(job, "line").get(0)).isEqualTo("\"" + slot + "\\task.exe\" " + words);
            assertThat(values(job, "argument"))
                    .containsExactly(
                            "C:\\dir\\",
                            "'not",
                            "one'",
                            "two words",
                            "\"x",
                            "%PATH%",
                            "Łódź",
                            Wine.name(job.client.project()),
                            slot,
                            slot + "\\a b",
                            "..\\..\\projects\\test\\" + in,
                            "../../projects/test/" + in,
                            "--extra");
            assertThat(values(job, "input")).containsExactly("", "hello", "");
            assertThat(values(job, "window")).containsOnly("0");
        }
    }

    @Test
    void variablesIgnoreCaseAndPrioritiesAreClasses() throws Exception {
        String settings =
                "<setenv>path=$PWD\\bin;$PATH</setenv><setenv>colour=é</setenv><setenv>Colour=$COLOUR!</setenv>";
        try (WindowsJob job = WindowsJob.of(task("describe", settings + "<exec_dir>sous-dossier é</exec_dir>")
                + task("describe", "<priority>2</priority>")
                + task("describe", "<priority>3</priority>"))) {
            Path directory = Files.createDirectory(job.file("sous-dossier é"));
            job.client.environment("JAVA_TOOL_OPTIONS", "-Xnonsense").start();
            job.finish();
            List<String> variables = values(job, "variable");
            assertThat(variables)
                    .filteredOn(variable -> variable.matches("(?i)path=.*"))
                    .map(variable -> variable.substring(5))
                    .hasSize(3)
                    .satisfies(paths ->
                            assertThat(paths.get(0)).isEqualTo(Wine.name(job.file("bin")) + ";" + paths.get(1)));
            assertThat(variables)
                    .filteredOn(variable -> variable.matches("(?i)colour=.*"))
                    .containsExactly("colour=é!");
            assertThat(variables)
                    .contains("JAVA_TOOL_OPTIONS=-Xnonsense")
                    .noneMatch(name -> name.startsWith("BATON_SAVED"));
            assertThat(values(job, "directory").get(0)).isEqualTo(Wine.name(directory));
            assertThat(values(job, "priority")).containsExactly("0x40", "0x4000", "0x20");
        }
    }

    @Test
    void scriptsRunAndTheirStatusCounts() throws Exception {
        String script =
                "<task><application>%s</application><command_line>%s</command_line><stdout_filename>out</stdout_filename></task>";
        try (WindowsJob job = WindowsJob.of(script.formatted("étape un.bat", "\"a b\" c")
                + script.formatted("linked.CMD", "")
                + script.formatted("fails.bat", ""))) {
            Files.writeString(job.file("étape un.bat"), "@echo %~1+%2\r\n");
            job.client.input("linked.CMD", "@echo linked\r\n");
            Files.writeString(job.file("fails.bat"), "@exit /b 7\r\n");
            assertThat(job.ended(job.client.start().awaitExit())).isEqualTo(new Exit(Exit.Verdict.ERROR, 195));
            assertThat(job.output()).containsExactly("a b+c", "linked");
            assertThat(job.client.log()).contains("fails.bat ended with exit status 7");
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"crash, 0xc0000005", "exit 259, 259", "exit 256, 256"})
    void aFailureIsAnErrorWithItsWholeStatus(String line, String status) throws Exception {
        try (WindowsJob job = WindowsJob.of(task(line, ""))) {
            assertThat(job.ended(job.client.start().awaitExit())).isEqualTo(new Exit(Exit.Verdict.ERROR, 195));
            assertThat(job.client.log()).contains("ended with exit status " + status);
        }
    }

    @Test
    void aCheckpointIsNoticedWhileItsFileStaysOpen() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("keep-open", "<checkpoint_filename>state</checkpoint_filename>"))) {
            job.client
                    .start()
                    .await("a checkpoint", () -> job.client.report().checkpointCpu() > 0 && job.beats("first") > 40);
            double first = job.client.report().checkpointCpu();
            job.go("first");
            job.client.await("another checkpoint", () -> job.client.report().checkpointCpu() > first);
            job.go("second");
            job.finish();
        }
    }

    @Test
    void childrenAreWaitedForOnlyWhereThatIsAsked() throws Exception {
        try (WindowsJob job = WindowsJob.of(
                task("launch wanted", "<wait_for_children/>") + task("exit 0", "") + task("launch stray", ""))) {
            job.client.start().await("the child works on", () -> job.beats("wanted") > 40);
            assertThat(job.client.log()).doesNotContain("(exit 0)");
            job.go("wanted");
            job.finish();
            assertThat(job.file("wanted.done")).exists();
            assertThat(job.file("stray.done")).doesNotExist();
        }
    }

    @Tag("long")
    @Test
    void aDaemonAndATaskAtItsTimeLimitAreEnded() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("sum a", "<time_limit>1</time_limit>")
                + task("wait last", "")
                + task("wait daemon", "<daemon/>"))) {
            job.client.start().awaitLog("time limit");
            job.awaitBeats("last", "daemon");
            job.awaitQuiet("a", "a.child");
            job.go("last");
            job.finish();
        }
    }
}
