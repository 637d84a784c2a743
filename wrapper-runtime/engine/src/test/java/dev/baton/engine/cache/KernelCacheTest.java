package dev.baton.engine.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    private static final List<String> KEY = List.of("OpenCL", "", "kernel void k() {\n\t// \\ é\r\n}\n");
    private static final KernelCache.Entry ENTRY = new KernelCache.Entry(
            ByteBuffer.wrap(new byte[] {0, 1, '\n', -1}),
            Map.of(
                    "none",
                    new KernelInfo("none", List.of(), List.of(), Set.of()),
                    "k",
                    new KernelInfo(
                            "_Z1k",
                            List.of(
                                    new Parameter(Parameter.Kind.BUFFER, "struct a, b", "p"),
                                    new Parameter(Parameter.Kind.SCALAR, "struct s", "s", 56),
                                    new Parameter(Parameter.Kind.WORD, "", "")),
                            List.of(8L, 2L, 1L),
                            Set.of(KernelInfo.Hidden.values()))));

    @TempDir
    Path directory;

    private KernelCache cache() {
        return new KernelCache(directory, KernelCache.MAX_BYTES);
    }

    private Path file(List<String> key) {
        return directory.resolve(Text.digest(key));
    }

    @Test
    void anEntryComesBackWholeAndLeavesOneFile() throws IOException {
        assertThat(cache().find(KEY)).isEmpty();
        cache().add(KEY, ENTRY);
        cache().add(KEY, ENTRY);
        assertThat(cache().find(KEY)).contains(ENTRY);
        assertThat(Durable.list(directory)).containsExactly(file(KEY));
    }

    @Test
    void aKeyOfManyOrLongPartsIsFound() throws IOException {
        List<String> key =
                IntStream.range(0, 12).mapToObj(i -> "x\n".repeat(100_000 * i)).toList();
        cache().add(key, ENTRY);
        assertThat(cache().find(key)).contains(ENTRY);
    }

    @Test
    void anotherKeysFileIsAMissEvenUnderTheRightName() throws IOException {
        cache().add(KEY, ENTRY);
        Files.copy(file(KEY), file(List.of("other")));
        assertThat(cache().find(List.of("other"))).isEmpty();
    }

    @Test
    void noDamageReachesTheDriver() throws IOException {
        cache().add(KEY, ENTRY);
        byte[] whole = Files.readAllBytes(file(KEY));
        for (int at = 0; at < whole.length; at++) {
            Files.write(file(KEY), Arrays.copyOf(whole, at));
            assertThatThrownBy(() -> cache().find(KEY), "cut at %d", at).isInstanceOf(IOException.class);
            byte[] flipped = whole.clone();
            flipped[at] ^= 1;
            Files.write(file(KEY), flipped);
            assertThatThrownBy(() -> cache().find(KEY), "flipped at %d", at).isInstanceOf(IOException.class);
        }
    }

    @Test
    void theLeastRecentlyUsedEntryMakesRoom() throws IOException {
        List<String> a = List.of("a");
        List<String> b = List.of("b");
        cache().add(a, ENTRY);
        cache().add(b, ENTRY);
        Files.setLastModifiedTime(file(a), FileTime.fromMillis(1000));
        Files.setLastModifiedTime(file(b), FileTime.fromMillis(2000));
        KernelCache small = new KernelCache(directory, Files.size(file(a)) * 5 / 2);
        small.find(a);
        small.add(List.of("c"), ENTRY);
        assertThat(Durable.list(directory)).containsExactlyInAnyOrder(file(a), file(List.of("c")));
    }

    @Test
    void aDirectoryThatCannotBeUsedIsAnError() throws IOException {
        KernelCache blocked = new KernelCache(Files.createFile(directory.resolve("file")), 1000);
        assertThatThrownBy(() -> blocked.add(KEY, ENTRY)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> blocked.find(KEY)).isInstanceOf(IOException.class);
    }
}
