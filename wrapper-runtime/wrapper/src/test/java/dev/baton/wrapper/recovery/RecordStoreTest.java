package dev.baton.wrapper.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Slot;
import dev.baton.rules.Waits;
import dev.baton.rules.Work;
import dev.baton.rules.Work.Binding;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.recovery.JobRecord.Identity;
import dev.baton.wrapper.recovery.TaskRecord.Kept;
import dev.baton.wrapper.recovery.TaskRecord.Saved;
import dev.baton.wrapper.recovery.TaskRecord.Tries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordStoreTest {
    private static final Seat KESTREL =
            new Seat("ATI", 1, Optional.of(new Fingerprint(Api.OPENCL, "p", "Kestrel", "gfx", "1.0", "0:1", "u")));

    private Slot slot;

    @BeforeEach
    void makeSlot(@TempDir Path directory) {
        slot = new Slot(directory);
    }

    private RecordStore open() throws IOException {
        return new RecordStore(slot, Platform.current(), () -> 1.5, () -> 2.5);
    }

    private static JobRecord after(int tasks) {
        return JobRecord.BLANK.unpacked(List.of()).before(tasks, "digest");
    }

    private static Optional<Kept> kept(long number, int task) {
        Work work = new Work(Optional.of(KESTREL), Binding.CARD, number / 30.0, Duration.ofMillis(1234));
        return Optional.of(new Kept(number, task, work));
    }

    @Test
    void everyPartComesBack() throws IOException {
        TaskRecord task = new TaskRecord(
                true,
                "definition",
                new Saved(Optional.of(KESTREL), Binding.MODEL, 1 / 3.0, -4.25, "stamp"),
                new Tries(
                        new Waits(2, Duration.ofSeconds(120), Instant.ofEpochSecond(9), Duration.ofSeconds(68)),
                        true,
                        7),
                kept(3, 2),
                kept(4, 2),
                kept(5, 6));
        JobRecord record = new JobRecord(
                new Identity("unit", "unit_0", "setup", "a b"),
                false,
                List.of("a.zip", "b=\n.zip"),
                2,
                "digest",
                1,
                "kept-4/files",
                task,
                new JobRecord.DeviceFiles(Optional.of(new Seat("", 0, Optional.empty())), true),
                1.5,
                2.5);
        open().save(record);
        assertThat(open().get()).isEqualTo(record);
        assertThat(slot.file("wrapper_checkpoint.txt")).hasContent("2 1.500000 2.500000");
    }

    @ParameterizedTest
    @CsvSource({"job-a, job-b", "job-b, job-a"})
    void theOnlyWholeCopyIsNeverWrittenFirst(String damaged, String whole) throws IOException {
        open().save(after(1));
        Files.writeString(slot.state(damaged), "torn");
        RecordStore store = open();
        byte[] before = Files.readAllBytes(slot.state(whole));
        Files.delete(slot.state(damaged));
        Files.createSymbolicLink(slot.state(damaged), Path.of("no/such/directory"));
        assertThatThrownBy(() -> store.save(after(2))).isInstanceOf(IOException.class);
        assertThat(slot.state(whole)).hasBinaryContent(before);
        assertThat(store.get().tasksDone()).isEqualTo(1);
    }

    @Test
    void aCopyThatCannotBeReadIsNotTakenForAMissingOne() throws IOException {
        open().save(after(1));
        Files.delete(slot.state("job-b"));
        Files.createDirectories(slot.state("job-b/unreadable"));
        assertThatThrownBy(this::open).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @CsvSource({"3 1.500000 2.000000, 3, true", "3 1.5, 0, false", "x 1 1, 0, false"})
    void theStockWrappersFileCountsIfItIsWhole(String text, int tasksDone, boolean prepared) throws IOException {
        Files.writeString(slot.file("wrapper_checkpoint.txt"), text + "\n");
        assertThat(open().get().tasksDone()).isEqualTo(tasksDone);
        assertThat(open().get().prepared()).isEqualTo(prepared);
    }

    @Test
    void setAsideWorkOutlivesAStartOverButNotItsTask() {
        JobRecord record =
                after(2).with(TaskRecord.NOT_STARTED.withEarlier(kept(1, 2)).withSetAside(kept(2, 2)));
        assertThat(record.before(0, "").task().kept())
                .containsExactly(kept(2, 2).orElseThrow());
        assertThat(record.before(3, "").task().kept()).isEmpty();
    }
}
