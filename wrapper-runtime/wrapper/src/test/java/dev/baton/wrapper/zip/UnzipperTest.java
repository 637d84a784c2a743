package dev.baton.wrapper.zip;

import static dev.baton.wrapper.zip.TestZips.DOS;
import static dev.baton.wrapper.zip.TestZips.FILE;
import static dev.baton.wrapper.zip.TestZips.LINK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnzipperTest {
    private Platform platform = Platform.current();
    private Path slot;
    private Path zip;

    @BeforeEach
    void makeSlot(@TempDir Path directory) throws IOException {
        slot = Files.createDirectory(directory.resolve("slot"));
        zip = directory.resolve("in.zip");
    }

    private void unpack(Object... fields) throws IOException {
        if (fields.length > 0) {
            TestZips.write(zip, fields);
        }
        try (Unzipper unzipper = new Unzipper(zip, slot, platform, () -> {})) {
            unzipper.extract(unzipper.entries());
        }
    }

    private Path named(String bytes) {
        return slot.resolve(platform.pathOf(bytes.getBytes(ISO_8859_1)));
    }

    private String read(String nameBytes) throws IOException {
        return Files.readString(named(nameBytes));
    }

    @Test
    void namesFromUnixKeepTheirBytesAndThoseFromWindowsTheirLetters() throws IOException {
        unpack(
                "m\u00fcller",
                FILE,
                "1",
                "m\u00f6ller",
                FILE,
                "2",
                "dos\\m\u0081ller",
                DOS,
                "3",
                "dos\\m\u0094ller",
                DOS,
                "4");
        assertThat(List.of(
                        read("m\u00fcller"),
                        read("m\u00f6ller"),
                        read("dos/m\u00c3\u00bcller"),
                        read("dos/m\u00c3\u00b6ller")))
                .containsExactly("1", "2", "3", "4");
    }

    @Test
    void anyNamesSurviveZippingAndUnpacking() throws IOException {
        List<String> names = List.of("m\u00fc.dat", "m\u00f6.dat", "\u00c3\u00a9.dat");
        for (String name : names) {
            Files.writeString(named(name), name);
        }
        Zipper.write(zip, Durable.list(slot), platform, () -> {});
        Durable.deleteTree(slot);
        Files.createDirectory(slot);
        unpack();
        for (String name : names) {
            assertThat(read(name)).isEqualTo(name);
        }
    }

    @Test
    void filesOfManyPiecesAndOfNoneComeBackWhole() throws IOException {
        Random random = new Random(1);
        Map<String, byte[]> files = new TreeMap<>();
        for (int size : List.of(0, 7 << 20, 1, 1 << 20, (3 << 20) + 5, 100)) {
            byte[] bytes = new byte[size];
            // Every other one does not deflate at all.
            for (int i = 0, range = files.size() % 2 == 0 ? 4 : 256; i < size; i++) {
                bytes[i] = (byte) random.nextInt(range);
            }
            Files.write(slot.resolve("f" + files.size()), bytes);
            files.put("f" + files.size(), bytes);
        }
        Zipper.write(zip, Durable.list(slot), platform, () -> {});
        Durable.deleteTree(slot);
        Files.createDirectory(slot);
        unpack();
        try (var made = new ZipFile(zip.toFile())) {
            for (String name : files.keySet()) {
                assertThat(made.getInputStream(made.getEntry(name)).readAllBytes())
                        .isEqualTo(files.get(name));
                assertThat(Files.readAllBytes(slot.resolve(name))).isEqualTo(files.get(name));
            }
        }
    }

    @Test
    void namesThatAreUtf8AreMarkedAsText() throws IOException {
        Zipper.write(zip, List.of(Files.createFile(named("\u00c3\u00a9"))), platform, () -> {});
        try (var made = new ZipFile(zip.toFile(), ISO_8859_1)) {
            assertThat(made.entries().nextElement().getName()).isEqualTo("\u00e9");
        }
    }

    @Test
    void linksPointAnywhereAndDirectoriesKeepTheirModesAlsoTheSecondTime() throws IOException {
        for (int time = 0; time < 2; time++) {
            unpack("env/", 040750, "", "env/bin/", 040555, "", "env/bin/python", LINK, "/bin/sh", "up", LINK, "..");
            assertThat(Files.readSymbolicLink(slot.resolve("env/bin/python"))).hasToString("/bin/sh");
            assertThat(Files.readSymbolicLink(slot.resolve("up"))).hasToString("..");
            assertThat(platform.mode(slot.resolve("env"))).isEqualTo(0750);
            assertThat(platform.mode(slot.resolve("env/bin"))).isEqualTo(0555);
        }
        unpack("env/bin/more", FILE, "x");
        assertThat(read("env/bin/more")).isEqualTo("x");
        assertThat(platform.mode(slot.resolve("env/bin"))).isEqualTo(0555);
    }

    @Test
    void nothingIsWrittenThroughALinkOfThisZipOrAnEarlierOne() throws IOException {
        assertThatThrownBy(() -> unpack("up", LINK, "..", "up/escaped", FILE, "x"))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining("through the link up");
        unpack("up", LINK, "..", "last", LINK, "../escaped");
        assertThatThrownBy(() -> unpack("up/escaped", FILE, "x"))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining("through the link up");
        unpack("last", FILE, "x");
        assertThat(slot.resolve("../escaped")).doesNotExist();
    }

    @Test
    void whereThereAreNoLinksOneToAFileBecomesACopy() throws IOException {
        Platform real = platform;
        platform = (Platform) Proxy.newProxyInstance(
                Platform.class.getClassLoader(),
                new Class<?>[] {Platform.class},
                (proxy, method, arguments) ->
                        method.getName().equals("hasSymbolicLinks") ? false : method.invoke(real, arguments));
        unpack(
                "lib/a.1", FILE, "code", "lib/a", LINK, "a.1", "a", LINK, "lib/a", "out", LINK, "/bin/sh", "loop", LINK,
                "loop");
        assertThat(Files.isSymbolicLink(slot.resolve("a"))).isFalse();
        assertThat(List.of(read("a"), read("lib/a"), read("out"), read("loop")))
                .containsExactly("code", "code", "/bin/sh", "loop");
    }

    @ParameterizedTest
    @CsvSource({"a, 256, too long", "a/, 2100, too long"})
    void aNameThatNoDiskTakesIsTheZipsFault(String part, int times, String cause) {
        assertThatThrownBy(() -> unpack(part.repeat(times), FILE, ""))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void damageAtAnyByteIsTheZipsFaultOrHarmless() throws IOException {
        String contents = "some text, ".repeat(9);
        byte[] whole = Files.readAllBytes(TestZips.write(zip, "data", FILE, contents));
        int refused = 0;
        for (int at = 0; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x41;
            Files.write(zip, damaged);
            Durable.deleteTree(slot);
            Files.createDirectory(slot);
            try {
                unpack();
                assertThat(Durable.list(slot)).as("byte " + at).hasSize(1);
                assertThat(Files.size(Durable.list(slot).get(0)))
                        .as("byte " + at)
                        .isEqualTo(contents.length());
            } catch (BatonException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(30);
    }

    @Test
    void aReadThatFailsIsNoDamage() throws IOException {
        TestZips.write(zip, "data", FILE, "text");
        // An interrupt makes the file's next read fail.
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> new ZipReader(zip)).isInstanceOf(ClosedByInterruptException.class);
        } finally {
            Thread.interrupted();
        }
    }
}
