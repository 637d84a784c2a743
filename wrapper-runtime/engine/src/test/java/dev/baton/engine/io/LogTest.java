package dev.baton.engine.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogTest {
    @Test
    void aMillionWarningsDoNotFloodIt() {
        List<String> lines = new ArrayList<>();
        Log log = new Log(lines::add);
        IntStream.range(0, 1_000_000).forEach(number -> log.warning("again"));
        log.line("finished");
        assertThat(lines).hasSize(52).endsWith("further warnings are left out", "finished");
    }
}
