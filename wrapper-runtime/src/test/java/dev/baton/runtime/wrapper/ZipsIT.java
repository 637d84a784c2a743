package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code unzip_input} and {@code zip_output}. */
class ZipsIT extends WrapperHarness {
    private static final int LINK = 0120777;

    /** A zip from Unix, of these names, modes and contents in turn. Nothing in it is compressed. */
    private static byte[] unixZip(Object... fields) throws IOException {
        var channel = new SeekableInMemoryByteChannel();
        try (var zip = new ZipArchiveOutputStream(channel)) {
            zip.setMethod(ZipEntry.STORED);
            for (int i = 0; i < fields.length; i += 3) {
                var entry = new ZipArchiveEntry((String) fields[i]);
                entry.setUnixMode((int) fields[i + 1]);
                zip.putArchiveEntry(entry);
                zip.write(((String) fields[i + 2]).getBytes(UTF_8));
                zip.closeArchiveEntry();
            }
            zip.finish();
            return Arrays.copyOf(channel.array(), (int) channel.size());
        }
    }

    private void refused(byte[] zip, String cause) throws IOException {
        client.input("in.zip", zip);
        job(unzip("in.zip"), task("touch ran")).start();
        fails(206, "the input zip in.zip cannot be unpacked", cause);
        assertThat(file("ran")).doesNotExist();
        assertThat(file("../escaped")).doesNotExist();
    }

    @Test
    void modesAndLinksAreKept() throws IOException {
        Path input = client.input(
                "in.zip",
                unixZip(
                        "bin/tool",
                        0100750,
                        "#!/bin/sh\nstat -c %a bin/tool data",
                        "data",
                        0100600,
                        "",
                        "run",
                        LINK,
                        "bin/tool"));
        job(unzip("in.zip"), program("run", "", tag("stdout_filename", "out")))
                .start()
                .awaitSuccess();
        assertThat(lines("out")).containsExactly("750", "600");
        assertThat(file("in.zip")).doesNotExist();
        assertThat(input).exists();
    }

    @Test
    void aWrongChecksumIsRefused() throws IOException {
        String bytes = new String(unixZip("data", 0100644, "contents"), ISO_8859_1);
        refused(bytes.replace("contents", "Contents").getBytes(ISO_8859_1), "data is damaged");
    }

    @Test
    void aZipThatIsCutShortIsRefused() throws IOException {
        refused(Arrays.copyOf(zip("data", "contents"), 50), "it is damaged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escaped", "a/../../escaped", "..\\escaped", "SLOTS/escaped"})
    void anEntryCannotLeaveTheSlot(String name) throws IOException {
        refused(zip(name.replace("SLOTS", client.slot().getParent().toString()), "x"), "would leave the slot");
    }

    @Test
    void nothingIsWrittenThroughALinkThatLeavesTheSlot() throws IOException {
        Files.createSymbolicLink(file("up"), Path.of(".."));
        refused(zip("up/escaped", "x"), "through the link up");
    }

    @Test
    void anEntryCannotTakeThePlaceOfAnOutputsLink() throws IOException {
        client.output("out");
        refused(zip("out", "placeholder"), "its entry out would replace the job's own file");
    }

    @Test
    void resultsWhoseNamesAreNotUtf8AreAllZipped() throws IOException {
        Path output = client.output("out.zip");
        job(
                        task("for byte in 374 366; do echo $byte >\"$(printf m\\\\$byte.dat)\"; done"),
                        tag("zip_output", tag("zipfilename", "out.zip") + tag("filename", "\\.dat$")))
                .start()
                .awaitSuccess();
        try (var zip = new ZipFile(output.toFile(), ISO_8859_1)) {
            assertThat(zip.stream().map(ZipEntry::getName)).containsExactly("m\u00f6.dat", "m\u00fc.dat");
            assertThat(zip.getInputStream(zip.getEntry("m\u00fc.dat"))).hasContent("374");
        }
    }

    @Test
    void unpackingPastTheDiskBoundIsRefused() throws IOException {
        client.set("rsc_disk_bound", 50_000);
        refused(zip("large", "0".repeat(60_000)), "disk bound");
        assertThat(file("large")).doesNotExist();
    }

    @Test
    void aMissingZipIsNamedAndSkipped() throws IOException {
        assertThat(job(unzip("absent.zip"), task("true")).start().awaitSuccess().log())
                .contains("absent.zip is missing");
    }

    @Test
    void aLinkToAMissingZipFailsTheJob() throws IOException {
        client.output("in.zip");
        job(unzip("in.zip"), task("true")).start();
        fails(206, "in.zip is missing");
    }

    @Test
    void theOutputZipHoldsTheNewFilesThatMatchAcrossARestart() throws IOException {
        Path output = client.output("out.zip");
        client.input("in.zip", zip("old1.txt", "old"));
        job(
                        unzip("in.zip"),
                        task("printf one >new1.txt; touch other.dat; await go; printf two >new2.txt"),
                        tag("zip_output", tag("zipfilename", "out.zip") + tag("filename", "[[:digit:]]\\.txt$")))
                .start();
        awaitFile("other.dat");
        quit();
        signal("go").start().awaitSuccess();
        try (var zip = new ZipFile(output.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName)).containsExactly("new1.txt", "new2.txt");
            assertThat(zip.getInputStream(zip.getEntry("new2.txt"))).hasContent("two");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "<task><command_line>x</command_line></task>, 'job.xml, line 3: <task> has no application'",
        "<task><application>a</application>, 'job.xml, line 3: <task> is never closed'"
    })
    void aBadJobFileFailsBeforeAnythingIsUnzippedOrRun(String element, String message) throws IOException {
        client.input("in.zip", zip("unzipped", ""));
        job(unzip("in.zip") + task("touch ran"), element).start();
        fails(206, message);
        assertThat(client.slot()).isDirectoryNotContaining("glob:**/{ran,unzipped}");
    }
}
