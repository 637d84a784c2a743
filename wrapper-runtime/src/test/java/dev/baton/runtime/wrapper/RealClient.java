package dev.baton.runtime.wrapper;

import static dev.baton.runtime.wrapper.WrapperHarness.tag;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.runtime.NativeTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The real BOINC client with one GPU job, in a private data directory. It has no server, socket or network. */
final class RealClient implements AutoCloseable {
    private static final String URL = "http://127.0.0.1/baton/";
    private static final String STATE = """
            <client_state>
            <project>
              <master_url>URL</master_url>
              <project_name>Baton test</project_name>
              <dont_request_more_work/>
            </project>
            <app>
              <name>app</name>
            </app>
            FILES
            <file>
              <name>result</name>
              <max_nbytes>1000000</max_nbytes>
              <sticky/>
            </file>
            <app_version>
              <app_name>app</app_name>
              VERSION
              <api_version>8.3.0</api_version>
              <avg_ncpus>0.1</avg_ncpus>
              <flops>1e9</flops>
              <coproc>
                <type>ATI</type>
                <count>1</count>
              </coproc>
              REFERENCES
            </app_version>
            <workunit>
              <name>unit</name>
              <app_name>app</app_name>
              <version_num>1</version_num>
              <rsc_fpops_est>1e11</rsc_fpops_est>
              <rsc_fpops_bound>1e15</rsc_fpops_bound>
              <rsc_memory_bound>5e8</rsc_memory_bound>
              <rsc_disk_bound>1e8</rsc_disk_bound>
            </workunit>
            <result>
              <name>job</name>
              <wu_name>unit</wu_name>
              VERSION
              <state>2</state>
              <report_deadline>4e9</report_deadline>
              <file_ref>
                <file_name>result</file_name>
                <open_name>result</open_name>
              </file_ref>
            </result>
            <user_network_request>3</user_network_request>
            <user_run_request>1</user_run_request>
            <user_gpu_request>1</user_gpu_request>
            </client_state>
            """;

    final Path data;
    final Path project;
    private final List<String> command = new ArrayList<>();
    private Process process;

    /** Takes the app's files by name. The one called {@code main} is its main program. */
    RealClient(Path data, Map<String, String> app) throws IOException {
        NativeTools.need(NativeTools.installed("boinc"), "the BOINC client (boinc)");
        isolate();
        command.addAll(List.of("boinc", "--dir", data.toString(), "--no_gui_rpc", "--allow_multiple_clients"));
        this.data = data;
        project = Files.createDirectories(data.resolve("projects/127.0.0.1_baton"));
        StringBuilder files = new StringBuilder();
        StringBuilder references = new StringBuilder();
        for (String name : app.keySet()) {
            Path file = Files.writeString(project.resolve(name), app.get(name));
            assertThat(file.toFile().setExecutable(true)).isTrue();
            files.append(lines(
                    "file", tag("name", name), tag("nbytes", Files.size(file)), tag("status", 1), "<executable/>"));
            references.append(lines(
                    "file_ref",
                    tag("file_name", name),
                    name.equals("main") ? "<main_program/>" : tag("open_name", name)));
        }
        String platform =
                System.getProperty("os.arch").replace("amd64", "x86_64-pc").replace("aarch64", "aarch64-unknown")
                        + "-linux-gnu";
        String version =
                String.join("\n", tag("version_num", 1), tag("platform", platform), tag("plan_class", "opencl_ati"));
        write(
                "client_state.xml",
                STATE.replace("URL", URL)
                        .replace("VERSION", version)
                        .replace("FILES", files)
                        .replace("REFERENCES", references));
        write("account_127.0.0.1_baton.xml", lines("account", tag("master_url", URL), tag("authenticator", "none")));
        write(
                "global_prefs_override.xml",
                lines(
                        "global_preferences",
                        tag("disk_interval", 1),
                        tag("disk_min_free_gb", 0),
                        tag("disk_max_used_pct", 100)));
    }

    /** Networking is off in the client's state too, but it would still look up this computer's name. */
    private void isolate() throws IOException {
        if (NativeTools.installed("unshare") && run("unshare", "-rn", "true") == 0) {
            command.addAll(List.of("unshare", "-rn"));
        } else {
            String name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
            NativeTools.need(
                    List.of(Files.readString(Path.of("/etc/hosts")).split("\\s+"))
                            .contains(name),
                    "a network namespace, or this computer's name in /etc/hosts");
        }
    }

    /** The client reads some files line by line. */
    private static String lines(String name, String... elements) {
        return tag(name, "\n" + String.join("\n", elements) + "\n") + "\n";
    }

    private static int run(String... words) throws IOException {
        return new ProcessBuilder(words).start().onExit().join().exitValue();
    }

    /** Starts the client with all but this GPU excluded. */
    void startOn(int gpu) throws IOException {
        String options = lines(
                "options",
                lines("exclude_gpu", tag("url", URL), tag("device_num", 1 - gpu)),
                "<use_all_gpus/>",
                "<no_info_fetch/>",
                "<dont_contact_ref_site/>",
                "<skip_cpu_benchmarks/>",
                // At a low priority, the job would starve beside the other tests.
                "<no_priority_change/>",
                "<unsigned_apps_ok/>");
        write("cc_config.xml", lines("cc_config", lines("log_flags", "<task_debug/>"), options));
        ProcessBuilder builder = new ProcessBuilder(command).directory(data.toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("HOME", data.toString());
        builder.environment().putAll(TwoGpus.DIFFERENT.environment());
        process = builder.redirectErrorStream(true)
                .redirectOutput(data.resolve("client.log").toFile())
                .start();
    }

    /** Stops the client. Its job is held still until it has been asked to quit, so that it cannot finish meanwhile. */
    void stopMidway() throws IOException {
        long job = process.children().findFirst().orElseThrow().pid();
        assertThat(run("sh", "-c", "kill -STOP " + job)).isZero();
        process.destroy();
        await("client.log", "request_exit");
        assertThat(run("sh", "-c", "kill -CONT " + job)).isZero();
        awaitExit();
    }

    void stop() {
        process.destroy();
        awaitExit();
    }

    private void awaitExit() {
        await("the client ends", () -> !process.isAlive());
    }

    void await(String file, String text) {
        await(file + " has " + text, () -> read(file).contains(text));
    }

    void await(String what, BooleanSupplier condition) {
        Supplier<String> story =
                () -> String.join("\n", what, read("client.log"), read("slots/0/stderr.txt"), read("client_state.xml"));
        WrapperHarness.eventually(
                story,
                () -> condition.getAsBoolean() || read("client_state.xml").contains("<state>3</state>"));
        assertThat(condition.getAsBoolean()).as(story).isTrue();
    }

    String read(String name) {
        try {
            return Files.readString(data.resolve(name), ISO_8859_1);
        } catch (IOException absent) {
            return "";
        }
    }

    void write(String name, String text) throws IOException {
        Files.writeString(data.resolve(name), text);
    }

    @Override
    public void close() {
        if (process != null) {
            List<ProcessHandle> left = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            left.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
