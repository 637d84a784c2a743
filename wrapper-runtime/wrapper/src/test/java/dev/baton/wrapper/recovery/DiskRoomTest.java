package dev.baton.wrapper.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskRoomTest implements Clock {
    private long nanos;
    private Slot slot;
    private DiskRoom room;

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public long epochMillis() {
        return 0;
    }

    @BeforeEach
    void keepCopies(@TempDir Path directory) throws IOException {
        slot = new Slot(directory.resolve("slot"));
        room = new DiskRoom(
                slot, new SnapshotStore(slot, Platform.current()), OptionalLong.of(1000), this, new Log(line -> {}));
        for (String copies : List.of("kept-1", "kept-2", "originals")) {
            Files.write(Files.createDirectories(slot.state(copies)).resolve("0"), new byte[100]);
        }
        room.watch(List.of(SnapshotStore.kept(2), SnapshotStore.kept(1)));
    }

    private List<String> leftAfterASecond() throws IOException {
        nanos += 2_000_000_000L;
        room.tick();
        return Durable.list(slot.file(Slot.STATE)).stream()
                .map(path -> path.getFileName().toString())
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"600, kept-1 kept-2 originals", "601, kept-1 originals", "750, originals", "990, ''"})
    void theLeastNeededCopiesGoFirstAndOnlyAsManyAsMust(int jobsBytes, String left) throws IOException {
        Files.write(slot.file("own"), new byte[jobsBytes]);
        assertThat(String.join(" ", leftAfterASecond())).isEqualTo(left);
    }

    @Test
    void resultsInTheProjectDirectoryCountAsTheyDoForTheClient() throws IOException {
        Snapshot first = new Snapshot();
        first.files().put(Path.of("../result"), FileState.ABSENT);
        room.countOutputsOf(first);
        Files.write(slot.file("../result"), new byte[450]);
        assertThat(room.forCopies(new Snapshot())).isEqualTo(50);
        Files.write(slot.file("../result"), new byte[750]);
        assertThat(leftAfterASecond()).containsExactly("originals");
    }
}
