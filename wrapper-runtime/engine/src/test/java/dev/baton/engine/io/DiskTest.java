package dev.baton.engine.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
