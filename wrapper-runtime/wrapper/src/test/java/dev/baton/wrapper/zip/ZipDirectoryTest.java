package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.zip.Zip64Mode;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream.UnicodeExtraFieldPolicy;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Baton's own reader, against that of Commons Compress. */
class ZipDirectoryTest {
    private Path zip;

    @BeforeEach
    void nameTheZip(@TempDir Path directory) {
        zip = directory.resolve("in.zip");
    }

    private List<String> asBatonReadsIt() throws IOException {
        List<String> found = new ArrayList<>();
        try (ZipReader reader = new ZipReader(zip);
                Decoder decoder = new Decoder(reader, 32)) {
            for (ZipMember entry : reader.entries()) {
                ByteArrayOutputStream contents = new ByteArrayOutputStream();
                decoder.read(
                        entry, (piece, before) -> Channels.newChannel(contents).write(piece));
                found.add(
                        new String(entry.path(), UTF_8) + " " + entry.mode() + " " + entry.modified() + " " + contents);
            }
        }
        return found;
    }

    private List<String> asTheLibraryReadsIt() throws IOException {
        List<String> found = new ArrayList<>();
        try (ZipFile file = ZipFile.builder().setPath(zip).setCharset("IBM437").get()) {
            for (ZipArchiveEntry entry : Collections.list(file.getEntries())) {
                String contents = new String(file.getInputStream(entry).readAllBytes(), UTF_8);
                found.add(entry.getName() + " " + entry.getUnixMode() + " " + entry.getTime() + " " + contents);
            }
        }
        return found;
    }

    private void writeAtRandom(Random random) throws IOException {
        // A zip that is written as a stream has its sizes after its data.
        boolean stream = random.nextBoolean();
        try (var out =
                stream ? new ZipArchiveOutputStream(Files.newOutputStream(zip)) : new ZipArchiveOutputStream(zip)) {
            out.setUseZip64(random.nextBoolean() ? Zip64Mode.Always : Zip64Mode.AsNeeded);
            out.setComment("a comment ".repeat(random.nextInt(3) * 30));
            if (random.nextBoolean()) {
                out.setEncoding("IBM437");
                out.setCreateUnicodeExtraFields(UnicodeExtraFieldPolicy.ALWAYS);
            }
            for (int left = random.nextInt(6); left > 0; left--) {
                var entry = new ZipArchiveEntry(
                        List.of("plain", "dir/m\u00fcller", "\u4e2d").get(random.nextInt(3)) + left);
                entry.setMethod(stream || random.nextBoolean() ? ZipEntry.DEFLATED : ZipEntry.STORED);
                entry.setComment("c".repeat(random.nextInt(2) * 60_000));
                long millis = 400_000_000_000L + random.nextLong(3_000_000_000_000L);
                if (random.nextBoolean()) {
                    entry.setLastModifiedTime(FileTime.fromMillis(millis));
                    entry.setUnixMode(0100000 | random.nextInt(0777));
                } else {
                    entry.setTime(millis);
                }
                out.putArchiveEntry(entry);
                for (int words = random.nextInt(40); words > 0; words--) {
                    out.write((random.nextInt(1000) + " ".repeat(random.nextInt(90))).getBytes(UTF_8));
                }
                out.closeArchiveEntry();
            }
        }
    }

    @Test
    void bothFindTheSameEntriesAlsoBehindAProgram() throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            writeAtRandom(new Random(seed * 7919L));
            List<String> expected = asTheLibraryReadsIt();
            assertThat(asBatonReadsIt()).as("seed " + seed).isEqualTo(expected);
            byte[] bytes = Files.readAllBytes(zip);
            try (OutputStream out = Files.newOutputStream(zip)) {
                out.write("#!/bin/sh\nexec unzip $0\n".getBytes(UTF_8));
                out.write(bytes);
            }
            assertThat(asBatonReadsIt()).as("seed " + seed).isEqualTo(expected);
        }
    }

    @Test
    void damageAtAnyByteOfAZip64IsTheZipsFaultOrHarmless() throws IOException {
        try (var out = new ZipArchiveOutputStream(zip)) {
            out.setUseZip64(Zip64Mode.Always);
            for (String name : List.of("a", "b")) {
                out.putArchiveEntry(new ZipArchiveEntry(name));
                out.write("contents".getBytes(UTF_8));
                out.closeArchiveEntry();
            }
        }
        byte[] whole = Files.readAllBytes(zip);
        for (int change = 0; change < 3 * whole.length; change++) {
            byte[] damaged = whole.clone();
            damaged[change / 3] = (byte) (change % 3 == 0 ? 0 : change % 3 == 1 ? 0xff : damaged[change / 3] ^ 1);
            Files.write(zip, damaged);
            try {
                assertThat(asBatonReadsIt())
                        .as("byte " + change / 3)
                        .hasSize(2)
                        .allMatch(entry -> entry.endsWith(" contents"));
            } catch (BatonException e) {
                assertThat(e).hasMessageMatching("(?s).*(damaged|encrypted|method).*");
            }
        }
    }

    @Test
    void aZipMayHaveMoreEntriesThanItsOldFieldCounts() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var out = new ZipOutputStream(bytes)) {
            for (int i = 0; i < 70_000; i++) {
                out.putNextEntry(new ZipEntry(i + "/"));
            }
        }
        try (ZipReader reader = new ZipReader(Files.write(zip, bytes.toByteArray()))) {
            assertThat(reader.entries().size()).isEqualTo(70_000);
        }
    }

    private void writeWithBzip2As(ZipMethod method) throws IOException {
        byte[] text = "squeezed".getBytes(UTF_8);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (var out = new BZip2CompressorOutputStream(packed)) {
            out.write(text);
        }
        CRC32 crc = new CRC32();
        crc.update(text);
        var entry = new ZipArchiveEntry("rare");
        entry.setMethod(method.getCode());
        entry.setSize(text.length);
        entry.setCompressedSize(packed.size());
        entry.setCrc(crc.getValue());
        try (var out = new ZipArchiveOutputStream(zip)) {
            out.putArchiveEntry(new ZipArchiveEntry("empty"));
            out.closeArchiveEntry();
            out.addRawArchiveEntry(entry, new ByteArrayInputStream(packed.toByteArray()));
        }
    }

    @Test
    void aRareMethodIsReadOrNamed() throws IOException {
        writeWithBzip2As(ZipMethod.BZIP2);
        assertThat(asBatonReadsIt().get(1)).endsWith(" squeezed");
        for (ZipMethod method : List.of(ZipMethod.PPMD, ZipMethod.XZ)) {
            writeWithBzip2As(method);
            assertThatThrownBy(this::asBatonReadsIt)
                    .hasMessage("the entry rare is compressed by a method that Baton lacks");
        }
    }
}
