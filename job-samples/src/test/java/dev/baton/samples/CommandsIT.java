package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsIT {
    @TempDir
    Path directory;

    private Path job(String tasks) throws IOException {
        return Files.writeString(directory.resolve("job.xml"), "<job_desc>\n" + tasks + "\n</job_desc>\n");
    }

    @Test
    void checkNamesLikelyMistakesAndStillSucceeds() throws Exception {
        Path file = job("""
                <task><application>.\\bin\\app.exe</application>
                <command_line>--device 0 "two words" $NTHREADS</command_line>
                <checkpoint_filname>state</checkpoint_filname></task>""");
        assertThat(Tool.run(directory, "check", file, "--", "--nthreads", 3)
                        .succeeded()
                        .out())
                .contains(
                        "--device 0 'two words' 3",
                        "line 4: <checkpoint_filname>",
                        "did you mean checkpoint_filename",
                        "hard-coded device number",
                        "is a Windows path",
                        "is not here",
                        "no <fraction_done_filename>",
                        "no <checkpoint_filename>");
        assertThat(Tool.run(directory, "check", file, "--platform", "windows_x86_64")
                        .out())
                .doesNotContain("Windows path");
    }

    @Test
    void checkGivesAnErrorItsLine() throws Exception {
        Tool check = Tool.run(directory, "check", job("\n<task><command_line>x</command_line></task>"), "--json");
        assertThat(check.status()).isEqualTo(1);
        assertThat(check.json().at("/errors/0").asText()).contains("line 3", "has no application");
    }

    @Test
    void checkAndPackageCompileTheKernelsWhereThereIsADevice() throws Exception {
        Path folder = Files.createDirectory(directory.resolve("job"));
        Files.writeString(folder.resolve("k.cl"), "kernel void add(global int *sum, int n) { *sum += n + MORE; }");
        Files.writeString(folder.resolve("job.xml"), """
                <job_desc><kernel_task><param name="n"/><source>k.cl</source><build_options>-DMORE=$n</build_options>
                <buffer name="sum" type="int" input="absent" output="out"/><steps>$n</steps>
                <launch kernel="add" global="$(sum.count)" args="sum $STEP"/>
                <launch kernel="ad" global="1" args="sum $n"/>
                <finish><launch kernel="add" global="1" args="sum"/></finish>
                </kernel_task></job_desc>""");
        String[] causes = {
            "line 4: k.cl has no kernel named ad", "line 5: the kernel add(global int* sum, int n) takes 2"
        };
        Tool check = Tool.run(directory, "check", folder);
        assertThat(check.out()).contains(causes).contains("must give --n", "errors: 2");
        Tool pack = Tool.run(directory, "package", folder);
        assertThat(pack.err()).contains(causes);
        assertThat(new int[] {check.status(), pack.status()}).containsOnly(1);

        ProcessBuilder noDevice = Tool.command(directory, "check", folder);
        // By a relative path, which must not leave the compiling process without its classes.
        noDevice.command(directory.relativize(Tool.BIN.resolve("baton")).toString(), "check", "job");
        noDevice.environment().put("OCL_ICD_VENDORS", folder.toString());
        assertThat(Tool.run(noDevice).succeeded().out()).contains("note: [k.cl] was not compiled");
        assertThat(folder.toFile().list()).containsOnly("k.cl", "job.xml");
    }

    @ParameterizedTest
    @ValueSource(strings = {"heat-diffusion", "seed-search", "two-tasks"})
    void theGoodSamplesHaveNoWarnings(String name) throws Exception {
        assertThat(Tool.run(directory, "check", Tool.ROOT.resolve("job-samples/" + name))
                        .succeeded()
                        .out())
                .contains("errors: 0, warnings: 0");
    }

    @Test
    void devicesExplainsASlotWithoutItsSecrets() throws Exception {
        Files.writeString(
                directory.resolve("init_data.xml"),
                "<app_init_data><authenticator>0123456789abcdef</authenticator><gpu_type>ATI</gpu_type><gpu_device_num>9</gpu_device_num></app_init_data>");
        Tool devices = Tool.run(directory, "devices", directory, "--json").succeeded();
        assertThat(devices.json().get("devices").findValuesAsText("model"))
                .anyMatch(model -> model.startsWith("basic"));
        assertThat(devices.json().at("/choice/kind").asText()).isEqualTo("MISSING");
        assertThat(devices.json().at("/choice/reason").asText()).contains("ATI GPU 9", "init_data.xml");
        assertThat(devices.out()).doesNotContain("0123456789abcdef");
    }

    @Test
    void aFailedRunShowsWhatTheTaskSaid() throws Exception {
        job(
                "<task><application>/bin/sh</application><command_line>-c 'echo no >&2 luck; exit 3'</command_line></task>");
        Tool run = Tool.run(directory, "run", directory);
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("    no luck", "exit status 3");
    }

    @Test
    void runKeepsTheFoldersOwnZip() throws Exception {
        Tool.zip(directory.resolve("in.zip"), "data", job(""));
        job(
                "<unzip_input><zipfilename>in.zip</zipfilename></unzip_input><task><application>/bin/cat</application><command_line>data</command_line></task>");
        assertThat(Tool.run(directory, "run", directory).succeeded().out()).startsWith("<job_desc>");
        assertThat(directory.resolve("in.zip")).exists();
    }

    @Test
    void helpCompletionAndUsageFollowConvention() throws Exception {
        assertThat(Tool.run(directory, "--help").succeeded().out())
                .contains("run", "check", "devices", "inspect", "rehearse", "package");
        assertThat(Tool.run(directory, "generate-completion").succeeded().out())
                .contains("--plan-class", "complete -F");
        assertThat(Tool.run(directory, "run", "--bogus").status()).isEqualTo(2);
        assertThat(Tool.run(directory).status()).isEqualTo(2);
        assertThat(Files.readString(Tool.ROOT.resolve("pom.xml")))
                .contains("<version>"
                        + Tool.run(directory, "--version").out().strip().replace("baton ", "") + "</version>");
    }
}
