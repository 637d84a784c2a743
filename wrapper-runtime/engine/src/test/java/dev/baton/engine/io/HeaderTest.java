package dev.baton.engine.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeaderTest {
    @Property(seed = "1", tries = 200)
    void anyFieldComesBack(
            @ForAll @StringLength(max = 12) @Chars({'%', '=', '\n', '\r', '0', 'A', '2', '5', '3', 'D', 'é'})
                    String text)
            throws IOException {
        Path file = Files.createTempFile("header", "");
        try {
            Files.write(file, new Header().put(text, text).encode("test"));
            assertThat(Header.read(file, "test").orElseThrow().under("")).isEqualTo(Map.of(text, text));
            assertThat(Header.read(file, "other")).isEmpty();
        } finally {
            Files.delete(file);
        }
    }

    @Test
    void aLaterFormatIsNamed(@TempDir Path directory) throws IOException {
        try (FileChannel file = FileChannel.open(Files.writeString(directory.resolve("file"), "baton test 2 0 0\n"))) {
            assertThatThrownBy(() -> Header.read(file, "test")).hasMessageContaining("format version 2");
        }
    }
}
