package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.engine.client.Slot;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Exit.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected verdicts are those of {@code handle_exited_app} in BOINC's client. */
@EnabledOnOs(OS.LINUX)
class StandInClientTest {
    private static final String FINISH = "; : >boinc_finish_called";

    @TempDir
    Path directory;

    private StandInClient client;

    private StandInClient job(String script) throws IOException {
        client = new StandInClient(directory, 0, List.of("sh", "-c", script));
        return client;
    }

    @AfterEach
    void endJob() {
        if (client != null) {
            client.close();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            : >boinc_finish_called                                      | SUCCESS
            exit 0                                                      | RESTART
            exit 143                                                    | ERROR
            kill $$                                                     | RESTART
            : >boinc_finish_called; kill -9 $$                          | RESTART
            echo 1 >boinc_temporary_exit; exit 143                      | ERROR
            echo 1 >boinc_temporary_exit                                | RESTART
            printf '1\\\\nwhy\\\\n' >boinc_temporary_exit; exit 143     | POSTPONED
            printf '1\\\\nwhy\\\\n' >boinc_temporary_exit; kill -USR1 $$ | ERROR
            """)
    void anEndingIsJudgedAsAClientJudgesIt(String script, Verdict verdict) throws IOException {
        assertThat(job(script.replace("\\\\", "\\")).start().awaitExit().verdict())
                .isEqualTo(verdict);
    }

    @Test
    void onWindowsATemporaryExitExcusesNoStatusAndYieldsToAFinish() throws IOException {
        Slot slot = new Slot(directory);
        Files.writeString(slot.file(Slot.TEMPORARY_EXIT), "1\nwhy\n");
        assertThat(Exit.of(1, 0, slot, true).verdict()).isEqualTo(Verdict.ERROR);
        assertThat(Exit.of(0xC000013A, 0, slot, true).verdict()).isEqualTo(Verdict.RESTART);
        assertThat(Exit.of(0, 0, slot, true).verdict()).isEqualTo(Verdict.POSTPONED);
        Files.createFile(slot.file(Slot.FINISH_FILE));
        assertThat(Exit.of(0, 0, slot, true).verdict()).isEqualTo(Verdict.SUCCESS);
    }

    @Test
    void aJobThatExitsAHundredAndOneTimesWithNoCheckpointIsAborted() throws IOException {
        job("exit 0");
        for (int start = 0; start < 100; start++) {
            assertThat(client.start().awaitExit().verdict()).isEqualTo(Verdict.RESTART);
        }
        assertThat(client.start().awaitExit().verdict()).isEqualTo(Verdict.ERROR);
    }

    @Test
    void theProjectAndTheSlotComeFirstInTheLibraryPath() throws IOException {
        job("echo $LD_LIBRARY_PATH >seen" + FINISH).environment("LD_LIBRARY_PATH", "/opt/lib");
        assertThat(client.start().awaitSuccess().read("seen")).isEqualTo("../../projects/test:.:../..:/opt/lib\n");
    }

    @ParameterizedTest
    @CsvSource({"8, 2, false", "7, 20, true"})
    void onlyAnOldClientMakesALinkAgain(int major, int minor, boolean remade) throws IOException {
        job("ls >seen; rm -f in")
                .set("major_version", major)
                .set("minor_version", minor)
                .input("in", "");
        client.start().awaitExit();
        client.start().awaitExit();
        assertThat(client.read("seen").lines().anyMatch("in"::equals)).isEqualTo(remade);
    }

    @Test
    void anOutputThatIsWrittenOverItsLinkIsAnError() throws IOException {
        job("echo result >out" + FINISH).output("out");
        assertThatThrownBy(() -> client.start().awaitSuccess()).hasMessageContaining("out was written over its link");
    }

    @Test
    void theDiskBoundCountsTheSlotAndTheOutputsButNotTheInputs() throws IOException {
        job("[ -e a ] || { head -c 60000 /dev/zero >a" + FINISH + "; exit; }; cp a ../../projects/test/0_out")
                .set("rsc_disk_bound", "1e5");
        client.input("in", new byte[200_000]);
        client.output("out");
        client.start().awaitSuccess();
        assertThat(client.start().awaitExit()).isEqualTo(new Exit(Verdict.ERROR, 196));
        assertThat(client.complaint().orElseThrow()).contains("rsc_disk_bound");
    }

    @Test
    void aRunningJobIsAbortedOnlyIfItStaysPastItsDiskBound() throws IOException {
        JobFiles files = new JobFiles(directory, 0, 1);
        files.set("rsc_disk_bound", 10);
        Limits limits = new Limits(Platform.current(), files, OptionalLong.of(0));
        Files.write(files.slot.file("large"), new byte[11]);
        for (int look = 1; look < Limits.DISK_LOOKS; look++) {
            assertThat(limits.look(ProcessHandle.current())).isEmpty();
        }
        assertThat(limits.look(ProcessHandle.current())).isPresent();
        Files.delete(files.slot.file("large"));
        assertThat(limits.look(ProcessHandle.current())).isEmpty();
    }

    @Test
    void aJobWhoseVirtualSizeIsPastTheSwapIsAnError() throws IOException {
        assertThat(job("sleep 300").swap(1 << 20).start().awaitExit().verdict()).isEqualTo(Verdict.ERROR);
        assertThat(client.complaint().orElseThrow()).contains("virtual size");
    }

    /** Prints the heap's size in MB, and lives long enough to be measured. */
    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("heap"), String.valueOf(Runtime.getRuntime().maxMemory() >> 20));
        Thread.sleep(900);
        Files.createFile(Path.of(Slot.FINISH_FILE));
    }

    @Test
    void anAppThatIsNotPackagedIsAsModestAsOneThatIs() throws IOException {
        client = StandInClient.forApp(directory, StandInClientTest.class)
                .set("rsc_memory_bound", 2e8)
                .swap(1L << 30);
        assertThat(Integer.parseInt(client.start().awaitSuccess().read("heap"))).isBetween(170, 200);
    }
}
