package dev.baton.engine.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.device.RestartRule;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointStoreTest {
    private static final RestartRule.Saved ORIGIN = new RestartRule.Saved(Map.of("workunit", "w"), Optional.empty());

    private final List<String> log = new ArrayList<>();
    private final Words first = new Words();
    private final Words second = new Words();
    private CheckpointStore store;

    @TempDir
    Path directory;

    private static final class Words implements Section {
        private String value = "initial";

        @Override
        public String shape() {
            return "text";
        }

        @Override
        public void capture(Staging staging) throws IOException {
            staging.write(value.getBytes(UTF_8));
        }

        @Override
        public void load(Payload payload) throws IOException {
            value = new String(payload.readAllBytes(), UTF_8);
        }
    }

    @BeforeEach
    void saveThreeSteps() {
        store = new CheckpointStore(directory);
        try (CheckpointWriter writer = new CheckpointWriter(store, List.of(first, second))) {
            for (int step = 1; step <= 3; step++) {
                first.value = "first " + step;
                second.value = "second " + step;
                writer.save(
                        new Checkpoint.Label(
                                ORIGIN,
                                false,
                                new Checkpoint.Place("", 0, step),
                                step / 4.0,
                                Duration.ofSeconds(step),
                                0),
                        failure -> {});
            }
            first.value = "initial";
            second.value = "initial";
            assertThat(writer.await()).isEmpty();
        }
    }

    @Test
    void keepsTwoAndResumesFromTheNewest() throws IOException {
        assertThat(Durable.list(directory)).hasSize(2);
        assertThat(restore())
                .hasValue(new Checkpoint.Label(
                        ORIGIN, false, new Checkpoint.Place("", 0, 3), 0.75, Duration.ofSeconds(3), 0));
        assertThat(first.value + second.value).isEqualTo("first 3second 3");
    }

    @Test
    void everyFlippedBitAndEveryTruncationFallsBackToTheOneBefore() throws IOException {
        Path newest = store.files().get(0);
        byte[] intact = Files.readAllBytes(newest);
        List<byte[]> damaged = new ArrayList<>(List.of(Arrays.copyOf(intact, intact.length + 1)));
        for (int at = 0; at < intact.length; at++) {
            damaged.add(Arrays.copyOf(intact, at));
            for (int bit = 0; bit < 8; bit++) {
                byte[] flipped = intact.clone();
                flipped[at] ^= (byte) (1 << bit);
                damaged.add(flipped);
            }
        }
        for (byte[] bytes : damaged) {
            Files.write(newest, bytes);
            assertThat(restore().orElseThrow().step()).isEqualTo(2);
            assertThat(first.value + second.value).isEqualTo("first 2second 2");
            assertThat(newest).doesNotExist();
        }
    }

    @Test
    void damageInALaterSectionLeavesTheEarlierOnesUntouched() throws IOException {
        for (Path file : store.files()) {
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length - 1]++;
            Files.write(file, bytes);
        }
        assertThat(restore()).isEmpty();
        assertThat(first.value).isEqualTo("initial");
        assertThat(log).hasSize(2).allMatch(line -> line.contains("is damaged"));
    }

    @Test
    void anErrorInReadingIsNoDamageAndDeletesNothing() throws IOException {
        assertThatThrownBy(() -> store.useNewest(
                        (file, checkpoint) -> {
                            throw new IOException("Input/output error");
                        },
                        new Log(log::add)))
                .hasMessage("Input/output error");
        assertThat(store.files()).hasSize(2);
    }

    private Optional<Checkpoint.Label> restore() throws IOException {
        return store.useNewest(
                (file, checkpoint) -> {
                    checkpoint.loadInto(List.of(first, second));
                    return checkpoint.label();
                },
                new Log(log::add));
    }
}
