package dev.baton.runtime.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slots that release 0.1.0 left while it ran {@link LinkedApp}. Never make them again, and keep that app's state and kernel as they are. */
class ReleasedAppIT {
    private static final Path SLOTS = Path.of(
            System.getProperty("baton.root"),
            "wrapper-runtime/src/test/resources/dev/baton/runtime/faults/released-app");

    @ParameterizedTest
    @CsvSource({"stopped, resuming at 65.0%", "finished, finished"})
    void theJobGoesOnFromWhereItWas(String slot, String logged, @TempDir Path directory) throws IOException {
        try (var client = StandInClient.forApp(directory, LinkedApp.class)) {
            Durable.copyTree(SLOTS.resolve(slot), client.slot());
            client.moveTo(Place.pocl("basic")).environment("STEPS", "20").environment("STEP_NANOS", "0");
            assertThat(client.start().awaitSuccess().log()).contains(logged).doesNotContain("starting over");
            assertThat(client.read("x")).isEqualTo("1020");
            assertThat(client.read("maker")).isEqualTo("any device");
            assertThat(client.read("rows").lines())
                    .isEqualTo(IntStream.range(0, 20)
                            .mapToObj(step -> step + " any device")
                            .toList());
        }
    }
}
