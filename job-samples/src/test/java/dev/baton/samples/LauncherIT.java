package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.rules.FaultRule;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The wrapper's launcher on a volunteer's computer: the JVM's size, its libraries, and all that can end it. */
class LauncherIT {
    static final String CLIENTS_PATH = "../../projects/test:.:../..";

    private static final String GUARD = "boinc_temporary_exit";

    @TempDir
    Path directory;

    static long virtualSize(String status) {
        Matcher size = Pattern.compile("VmSize:\\s*(\\d+)").matcher(status);
        assertThat(size.find()).as(status).isTrue();
        return Long.parseLong(size.group(1)) << 10;
    }

    /** A job with one shell task. Each start first runs {@code before}, a file in the data directory, if it is there. */
    private StandInClient job(String script) throws IOException {
        StandInClient client = new StandInClient(
                directory,
                0,
                List.of(
                        "/bin/sh",
                        "-c",
                        "[ -e ../../before ] && . ../../before; exec \"$0\"",
                        Tool.BIN.resolve("baton-wrapper").toString()));
        client.input("job.xml", jobXml(""));
        assertThat(client.input("task", "#!/bin/sh\n" + script).toFile().setExecutable(true))
                .isTrue();
        return client;
    }

    private static String jobXml(String more) {
        return "<job_desc><task><application>task</application><stdout_filename>out</stdout_filename>" + more
                + "</task></job_desc>";
    }

    private void beforeEachStart(String commands) throws IOException {
        Files.writeString(directory.resolve("before"), commands);
    }

    private static List<String> postponement(StandInClient client) throws IOException {
        assertThat(client.start().awaitExit().verdict()).as(client::log).isEqualTo(Exit.Verdict.POSTPONED);
        return client.read(GUARD).strip().lines().toList();
    }

    @Test
    void itIsSmallAndTasksGetTheClientsVariablesAndOutput() throws Exception {
        try (StandInClient client = job("cat /proc/$PPID/status; env; echo output=$(readlink /proc/$PPID/fd/1)")) {
            Tool.library(client.project().resolve("libstdc++.so.6"), "int too_old;");
            Files.writeString(client.slot().resolve("libz.so.1"), "<soft_link>../../projects/test/z</soft_link>");
            client.environment("LD_LIBRARY_PATH", CLIENTS_PATH).start().awaitSuccess();
            assertThat(virtualSize(client.read("out"))).isLessThan(512 << 20);
            assertThat(client.read("out"))
                    .contains("\nLD_LIBRARY_PATH=" + CLIENTS_PATH, "output=/dev/null")
                    .doesNotContain("LD_PRELOAD", "MALLOC_ARENA_MAX", "BATON_SAVED");
            assertThat(client.slot().resolve(GUARD)).doesNotExist();
        }
    }

    @ParameterizedTest
    @CsvSource({"'', plain.jsa", "<unzip_input><zipfilename>z</zipfilename></unzip_input>, classes.jsa"})
    void itMapsTheSmallestClassArchiveThatServesTheJob(String more, String archive) throws Exception {
        try (StandInClient client = job("grep jsa /proc/$PPID/maps")) {
            client.input("job.xml", jobXml("").replace("</job_desc>", "\n" + more + "</job_desc>"));
            assertThat(client.start().awaitSuccess().read("out")).contains(archive);
        }
    }

    @Test
    void theLargestJobFileGetsTheLargeHeap() throws Exception {
        try (StandInClient client = job("echo $A")) {
            client.input("job.xml", jobXml("<setenv>A=1</setenv>\n".repeat(790_000)));
            if (client.start().awaitExit().verdict() == Exit.Verdict.POSTPONED) {
                client.start();
            }
            assertThat(client.awaitSuccess().read("out")).isEqualTo("1\n");
        }
    }

    /** A client excuses a status, unlike a death by TERM, only if the guard is there. {@code -Dbaton.terms} sets how many. */
    @Test
    void aTermAtAnyMomentOfTheStartIsNoError() throws Exception {
        int count = Integer.getInteger("baton.terms", 15);
        try (StandInClient client = job("exec sleep 100")) {
            long began = System.nanoTime();
            client.start().awaitLog("started task");
            long startUp = System.nanoTime() - began;
            client.quit();
            for (int term = 0; term < count; term++) {
                client.start();
                LockSupport.parkNanos(startUp * term / count);
                client.process().destroy();
                Exit exit = client.awaitExit();
                assertThat(exit.verdict()).as(client::log).isIn(Exit.Verdict.RESTART, Exit.Verdict.POSTPONED);
                // Only the shell, which dies of the signal, can end with 143 before the guard is written.
                if (exit.status() == 143 && !client.read(GUARD).isEmpty()) {
                    assertThat(client.read(GUARD).strip().lines()).hasSizeGreaterThanOrEqualTo(2);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"250000, Could not", "60000, address space is limited"})
    void aJvmThatCannotStartPostponesWithItsReason(int kilobytes, String reason) throws Exception {
        try (StandInClient client = job("echo done")) {
            beforeEachStart("ulimit -v " + kilobytes);
            assertThat(postponement(client)).hasSize(2).startsWith("1");
            assertThat(client.log()).containsAnyOf(reason, "insufficient memory");
            assertThat(postponement(client)).hasSize(2).startsWith("120");
            assertThat(postponement(client)).startsWith("240").endsWith("notice");
            beforeEachStart("");
            assertThat(client.start().awaitSuccess().read("out")).isEqualTo("done\n");
        }
    }

    private static void recordFailedStarts(StandInClient client, long since, int logged) throws IOException {
        Path record = client.slot().resolve("baton_starting");
        Files.writeString(record, FaultRule.TRIES + " " + since + " " + logged + "\n");
        Files.setLastModifiedTime(record, FileTime.fromMillis(0));
    }

    @Test
    void itFailsOnlyWhenTheTriesAndTheHoursHaveGone() throws Exception {
        try (StandInClient client = job("echo done")) {
            beforeEachStart("ulimit -v 250000");
            for (int tries = 0; tries <= FaultRule.TRIES; tries++) {
                postponement(client);
            }
            assertThat(client.read(GUARD)).startsWith("3600\n");
            long longAgo = Instant.now().minus(FaultRule.PATIENCE).getEpochSecond();
            // Starts that logged nothing were stopped by signals, and are no reason to give up.
            recordFailedStarts(client, longAgo, 0);
            postponement(client);
            recordFailedStarts(client, longAgo, FaultRule.TRIES);
            assertThat(client.start().awaitExit().status()).isEqualTo(1);
            assertThat(client.read(GUARD)).isEmpty();
            assertThat(client.log()).contains("if the task cannot start this time, it fails");
        }
    }

    @Test
    void aSlotThatTakesNoDataIsNoError() throws Exception {
        try (StandInClient client = job("echo done")) {
            beforeEachStart("trap '' XFSZ; ulimit -f 0");
            assertThat(client.start().awaitExit().status()).isZero();
            assertThat(client.slot().resolve("boinc_finish_called")).doesNotExist();
            beforeEachStart("");
            assertThat(client.start().awaitSuccess().read("out")).isEqualTo("done\n");
        }
    }

    @Test
    void anAbortPostponesUntilItRecursWithNoProgress() throws Exception {
        try (StandInClient client = job("kill -ABRT $PPID; exec sleep 100")) {
            for (int tries = 0; tries <= FaultRule.DOUBTFUL_TRIES; tries++) {
                assertThat(client.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 1));
                assertThat(client.log()).contains("SIGABRT");
            }
            assertThat(client.start().awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
            assertThat(client.read("boinc_finish_called")).contains("The app crashed: SIGABRT");
        }
    }

    @Test
    void aCrashInADriverPostpones() throws Exception {
        try (StandInClient client = job("")) {
            client.input("job.xml", """
                    <job_desc><kernel_task><source>wild.cl</source><buffer name="a" type="long" count="4096" output="a"/>
                    <steps>1</steps><launch kernel="wild" global="4096" args="a"/></kernel_task></job_desc>
                    """);
            client.input(
                    "wild.cl", "kernel void wild(global long *a) { *(global long *) (a[get_global_id(0)] + 8) = 1; }");
            client.moveTo(Place.pocl("pthread"));
            assertThat(client.start().awaitExit()).as(client::log).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 1));
            assertThat(client.log()).contains("SIGSEGV", "Problematic frame");
        }
    }
}
