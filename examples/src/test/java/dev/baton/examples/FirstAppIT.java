package dev.baton.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first app in the manual and the README works as it is printed. */
class FirstAppIT {
    @Test
    void runsAsPrinted(@TempDir Path directory) throws IOException {
        Path root = Path.of(System.getProperty("baton.root"));
        String app = Files.readString(root.resolve("docs/library.md")).split("```(java)?")[1];
        assertThat(root.resolve("README.md")).content(UTF_8).contains(app);
        Path source = Files.writeString(directory.resolve("Orbits.java"), app);
        Path java = Path.of(System.getProperty("java.home"), "bin/java");
        String classPath = System.getProperty("java.class.path");
        try (var client = StandInClient.forProgram(directory, java, "-cp", classPath, source.toString())) {
            Path result = client.output("orbits.bin");
            // A plain JVM, as the README starts it, has not a package's modest address space.
            client.swap(0).moveTo(Place.pocl("pthread")).start().awaitSuccess();
            long last = 65_535;
            for (int step = 0; step < 20_000; step++) {
                last = (last * last + 1) % Integer.MAX_VALUE;
            }
            ByteBuffer orbits = ByteBuffer.wrap(Files.readAllBytes(result)).order(ByteOrder.LITTLE_ENDIAN);
            assertThat(orbits.getLong(65_535 * Long.BYTES)).isEqualTo(last);
        }
    }
}
