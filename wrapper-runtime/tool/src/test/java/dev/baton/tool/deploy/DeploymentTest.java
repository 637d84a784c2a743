package dev.baton.tool.deploy;

import static dev.baton.tool.deploy.SmallProject.LINUX;
import static dev.baton.tool.deploy.SmallProject.job;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.tool.rehearsal.Measurements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeploymentTest {
    private static final Map<String, String> JOB = job("k.cl", "kernel void k(global float *a) {}");
    private static final String AMD_VERSION = "apps/heat/1.00/" + LINUX + "__opencl_amd_heat";

    @TempDir
    Path directory;

    private SmallProject project;

    @BeforeEach
    void makeProject() throws IOException {
        project = new SmallProject(directory);
        project.pack("1.00", LINUX, JOB);
    }

    private void rehearse(long memory, double cpuShare) throws IOException {
        Path file = directory.resolve("measured");
        new Measurements("card", true, 7200, cpuShare, memory, 3_000_000_000L, 4096L << 20, "").write(file);
        project.rehearsal = Optional.of(file);
    }

    private static Path script(Path file, String body) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Process start(String script, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("../bin/" + script).redirectErrorStream(true);
        builder.command().addAll(List.of(arguments));
        // Daemons run in a directory beside bin/.
        return builder.directory(Files.createDirectories(project.root.resolve("tmp_host"))
                        .toFile())
                .start();
    }

    @Test
    void aFirstDeploymentAddsTheAppItsVersionsAndItsValidator() throws IOException {
        Path config = project.root.resolve("config.xml");
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rw-r-----"));
        Changes changes = project.deploy();

        assertThat(project.contents.apps()).containsExactly("heat");
        assertThat(project.read("project.xml")).contains("<name>heat</name>");
        assertThat(project.root.resolve(AMD_VERSION + "/version.xml")).exists();
        String validator = "--app heat --init_script heat_check_result --compare_script heat_compare_results";
        assertThat(project.read("config.xml")).contains(validator, "<pid_file>heat_validator.pid");
        assertThat(project.read("config.xml").replaceFirst("(?s) *<daemon>\\s*<cmd>script_validator.*?</daemon>\n", ""))
                .isEqualTo(SmallProject.CONFIG);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(config)))
                .isEqualTo("rw-r-----");
        assertThat(changes.left()).anyMatch(task -> task.contains("sign")).contains("bin/update_versions");
        assertThat(changes.warnings()).anyMatch(warning -> warning.startsWith("the limits are guesses"));
    }

    @Test
    void theLimitsComeFromTheRehearsalAndGiveWayToTheCallersOptions() throws IOException {
        rehearse(700_000_000, 0.25);
        project.deploy();
        script(project.root.resolve("bin/create_work"), "echo \"$@\"");

        assertThat(new String(
                        start("heat_create_work", "--rsc_disk_bound", "5")
                                .getInputStream()
                                .readAllBytes(),
                        UTF_8))
                .contains("--appname heat --rsc_memory_bound 1400000000 --rsc_disk_bound 6000000000")
                .contains("--rsc_fpops_est 3.60e+14 --rsc_fpops_bound 7.20e+18", "--min_quorum 2")
                .endsWith("--rsc_disk_bound 5\n");
        assertThat(project.classes().get("opencl_amd_heat")).contains("<avg_ncpus>0.25<", "<min_gpu_ram_mb>5376<");
    }

    @Test
    void aLaterVersionKeepsTheChoicesOfTheLast() throws IOException {
        rehearse(700_000_000, 0.25);
        project.gpus = Optional.of(Set.of(Vendor.AMD));
        project.deploy();
        project.rehearsal = Optional.empty();
        project.gpus = Optional.empty();
        project.pack("1.01", LINUX, JOB);

        assertThat(project.deploy().descriptions()).containsExactly(AMD_VERSION.replace("1.00", "1.01") + ": add");
    }

    @Test
    void whatTheAdminHasEditedStaysAndTheRestIsUpdated() throws IOException {
        project.deploy();
        project.edit("templates/heat_in", "<workunit>", "<workunit><rsc_disk_bound>7e9</rsc_disk_bound>");
        project.edit("bin/heat_create_work", "--min_quorum 2", "--min_quorum 3");
        project.edit("config.xml", "script_validator -d 3", "script_validator -d 2");
        project.edit("plan_class_spec.xml", "<gpu_type>amd", "<ngpus>0.5</ngpus><gpu_type>amd");
        project.write(AMD_VERSION + "/version.xml", "<version><beta/></version>");
        String config = project.read("config.xml");
        assertThat(project.deploy().descriptions()).isEmpty();

        rehearse(700_000_000, 0.25);
        project.pack("1.01", LINUX, JOB);
        assertThat(project.deploy().warnings())
                .anyMatch(warning -> warning.startsWith("templates/heat_in sets rsc_disk_bound"))
                .anyMatch(warning -> warning.contains("opencl_amd_heat") && warning.contains("<min_gpu_ram_mb>5376"));
        assertThat(project.read("templates/heat_in")).contains("7e9");
        assertThat(project.read("bin/heat_create_work")).contains("--min_quorum 3");
        assertThat(project.read("bin/heat_create_work.new")).contains("1400000000");
        assertThat(project.read("config.xml")).isEqualTo(config);
        assertThat(project.classes().get("opencl_amd_heat")).contains("<ngpus>0.5", "<avg_ncpus>1.00");
        assertThat(project.classes().get("opencl_nvidia_heat")).contains("<avg_ncpus>0.25");

        Files.delete(project.root.resolve("bin/heat_create_work.new"));
        project.write("config.xml", SmallProject.CONFIG);
        assertThat(project.deploy().descriptions()).isEmpty();
    }

    @Test
    void anAppThatWasInstalledByHandKeepsItsTemplatesAndValidator() throws IOException {
        project.contents.apps().add("heat");
        project.contents.versions().add(new VersionName("heat", 99, LINUX, "opencl_nvidia"));
        project.write("templates/heat_out", "<file_ref><open_name>old.npy</open_name></file_ref>");
        project.edit("config.xml", "--app heater", "-app heat");

        assertThat(project.deploy().warnings())
                .anyMatch(warning -> warning.startsWith("templates/heat_out must name [end.npy]"))
                .anyMatch(warning -> warning.startsWith("the app keeps its validator, sample_bitwise_validator"))
                .anyMatch(warning -> warning.startsWith("apps/heat/0.99/") && warning.endsWith("deprecate it"));
        assertThat(project.read("templates/heat_out")).contains("old.npy");
        assertThat(project.read("config.xml") + project.read("project.xml"))
                .doesNotContain("script_validator", "<app>");
    }

    @Test
    void aVersionNeverChangesOrGoesBack() throws IOException {
        project.deploy();
        project.pack("1.00", LINUX, job("k.cl", "kernel void k(global float *b) {}"));
        assertThatThrownBy(project::plan).hasMessageContaining("exists with other contents");
        project.pack("1.01", LINUX, JOB);
        project.deploy();
        Files.move(project.packaged.resolve("apps/heat/1.01"), project.packaged.resolve("apps/heat/0.50"));
        assertThatThrownBy(project::plan).hasMessageContaining("has a later version");
    }

    @Test
    void theValidatorGetsThePackagesRules() throws IOException {
        Map<String, String> files = job("k.cl", "");
        files.put("compare.xml", "<compare><output name='ned.npy' relative='1e-5'/></compare>");
        project.pack("1.00", LINUX, files);
        assertThatThrownBy(project::plan).hasMessageContaining("ned.npy is not among the outputs");
        files.put("compare.xml", "<compare><output name='end.npy' relative='1e-5'/></compare>");
        project.pack("1.00", LINUX, files);
        project.deploy();
        assertThat(project.read("templates/heat_compare.xml")).isEqualTo(files.get("compare.xml"));
    }

    @Test
    void theValidatorsScriptsTurnEveryFailureIntoATryForLater() throws Exception {
        project.baton = directory.resolve("it's $HOME");
        project.deploy();
        assertThat(start("heat_compare_results", "a", "b").waitFor())
                .as("no baton")
                .isEqualTo(3);
        for (Map.Entry<String, Integer> ending : Map.of(
                        "exit 0", 0,
                        "echo 'DIFFERENT: end.npy: byte 0'; exit 1", 1,
                        "echo 'Error occurred during initialization of VM'; exit 1", 3,
                        "exit 2", 3,
                        "kill -KILL $$", 3)
                .entrySet()) {
            script(project.baton, ending.getKey());
            assertThat(start("heat_compare_results", "a", "b").waitFor()).isEqualTo(ending.getValue());
            assertThat(start("heat_check_result", "a").waitFor()).isEqualTo(ending.getValue());
        }
    }

    @Test
    void aFileThatChangesAfterItWasReadIsNotOverwritten() throws IOException {
        Changes changes = project.plan();
        project.edit("config.xml", "heater", "cooler");
        assertThatThrownBy(changes::apply).hasMessageContaining("has just been changed");
        project.deploy();
        assertThat(project.read("config.xml")).contains("cooler", "heat_compare_results");
    }

    @Test
    void aConfigurationWithNoDaemonsGetsThem() throws IOException {
        project.write("config.xml", "<boinc>\r\n<config></config>\r\n</boinc>\r\n");
        project.deploy();
        assertThat(project.read("config.xml").replace("\r\n", ""))
                .doesNotContain("\n")
                .matches("<boinc><config></config> *<daemons> *<daemon>.*</daemon> *</daemons></boinc>");
    }
}
