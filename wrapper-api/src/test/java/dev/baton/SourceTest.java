package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceTest {
    @TempDir
    Path directory;

    @Test
    void onlyAFileThatIsNotThereIsMissing() throws IOException {
        Source source = Source.file(Files.writeString(directory.resolve("k.cl"), "text"));
        assertThat(source.includes().apply("other.h")).isEmpty();
        assertThat(source.includes().apply("k.cl/other.h")).isEmpty();
        assertThatThrownBy(() -> Source.file(directory.resolve("other.cl"))).hasMessageEndingWith("is missing");

        Path unreadable = Files.createSymbolicLink(directory.resolve("loop.h"), Path.of("loop.h"));
        assertThatThrownBy(() -> source.includes().apply("loop.h")).hasCauseInstanceOf(IOException.class);
        assertThatThrownBy(() -> Source.file(unreadable)).hasCauseInstanceOf(IOException.class);
    }
}
