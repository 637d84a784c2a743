package dev.baton.engine.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
    @Test
    void onlyAMissingFileIsAbsent(@TempDir Path directory) throws IOException {
        Path plain = Files.writeString(directory.resolve("plain"), "four");
        assertThat(Disk.exists(directory.resolve("missing/file"))).isFalse();
        assertThat(Disk.exists(plain.resolve("below/file"))).isFalse();
        Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> Disk.exists(loop)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> Header.read(loop, "any")).isInstanceOf(IOException.class);
        assertThat(Disk.sizeBelow(directory)).isEqualTo("four".length() + "loop".length());
    }

    /** Ends with the size of a directory as its status. */
    public static void main(String[] args) throws IOException {
        System.exit((int) Disk.sizeBelow(Path.of(args[0])));
    }

    @Test
    void aDirectoryThatMayNotBeReadIsNotCounted(@TempDir Path directory) throws Exception {
        Files.writeString(directory.resolve("plain"), "four");
        Path closed = Files.createDirectory(directory.resolve("closed"));
        Files.writeString(closed.resolve("hidden"), "hidden");
        Files.setPosixFilePermissions(closed, Set.of());
        List<String> command = new ArrayList<>();
        if (Files.isReadable(closed)) {
            // Root may read anything, unless it gives that up.
            command.addAll(List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search"));
        }
        command.add(Jvm.java().toString());
        command.addAll(Jvm.arguments(DiskTest.class));
        command.add(directory.toString());
        assertThat(new ProcessBuilder(command).start().waitFor()).isEqualTo("four".length());
    }
}
