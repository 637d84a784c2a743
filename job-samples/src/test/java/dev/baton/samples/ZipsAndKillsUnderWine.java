package dev.baton.samples;

import static dev.baton.samples.WindowsJob.task;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import java.io.IOException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What Windows does in place of symbolic links, names that differ in case, and fatal signals. */
@Tag("long")
class ZipsAndKillsUnderWine {
    private static final String UNZIP = "<unzip_input><zipfilename>in.zip</zipfilename></unzip_input>";

    /** Gives the job a zip of these entries, each {@code NAME=TEXT} or {@code LINK>TARGET}. */
    private static void addZip(WindowsJob job, String... entries) throws IOException {
        try (var zip = new ZipArchiveOutputStream(job.client.output("in.zip"))) {
            for (String text : entries) {
                String[] parts = text.split("[=>]", -1);
                var entry = new ZipArchiveEntry(parts[0]);
                entry.setUnixMode(text.contains(">") ? 0120777 : 0100644);
                zip.putArchiveEntry(entry);
                zip.write(parts[1].getBytes(UTF_8));
                zip.closeArchiveEntry();
            }
        }
    }

    @Test
    void aLinkToAFileInTheZipBecomesACopy() throws Exception {
        try (WindowsJob job = WindowsJob.of(UNZIP + task("exit 0", ""))) {
            addZip(job, "lib/a.1=code", "a>lib/a.1", "python>/usr/bin/python3");
            job.client.start();
            job.finish();
            assertThat(job.file("a")).hasContent("code");
            assertThat(job.file("python")).hasContent("/usr/bin/python3");
        }
    }

    @Test
    void namesThatDifferOnlyInCaseAreRefused() throws Exception {
        try (WindowsJob job = WindowsJob.of(UNZIP + task("exit 0", ""))) {
            addZip(job, "data=1", "DATA=2");
            assertThat(job.ended(job.client.start().awaitExit())).isEqualTo(new Exit(Exit.Verdict.ERROR, 206));
            assertThat(job.client.log()).contains("data and DATA would be one file");
        }
    }

    @Test
    void aTaskThatRanOutOfCommitChargeIsPostponed() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("exit 0xC000012D", ""))) {
            assertThat(job.ended(job.client.start().awaitExit())).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
            assertThat(job.client.log()).contains("killed from outside");
        }
    }
}
