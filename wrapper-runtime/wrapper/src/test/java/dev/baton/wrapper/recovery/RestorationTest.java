package dev.baton.wrapper.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.InitData;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.recovery.WorkCopier.Purpose;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps a task's files and puts them back, with room for few copies. */
class RestorationTest {
    private static final String LARGE = "0123456789".repeat(3000);

    private Slot slot;
    private SnapshotStore store;
    private SlotScanner scanner;
    private WorkCopier copier;
    private ProcessSpec task;

    @BeforeEach
    void makeSlot(@TempDir Path directory) throws IOException {
        slot = new Slot(directory);
        write(
                "job.xml",
                "<job_desc><task><application>a</application><checkpoint_filename>restart</checkpoint_filename></task></job_desc>");
        JobSpec job = JobReader.read(slot.file("job.xml"));
        task = job.processes().get(0);
        Log log = new Log(line -> {});
        store = new SnapshotStore(slot, Platform.current());
        scanner =
                new SlotScanner(slot, Platform.current(), new JobInfo(slot, log, InitData.NONE, List.of(), false), job);
        DiskRoom room = new DiskRoom(slot, store, OptionalLong.of(50_000), Clock.SYSTEM, log);
        copier = new WorkCopier(scanner, store, room, new Control(), Clock.SYSTEM);
        write("restart", "good");
        write("trajectory", LARGE);
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(slot.file(name), text);
        // A file's time is coarser than this test is quick.
        Files.setLastModifiedTime(slot.file(name), FileTime.fromMillis(text.hashCode() & 0xffffff));
    }

    private Restoration plan() throws IOException {
        Snapshot kept = store.read(SnapshotStore.kept(1)).orElseThrow();
        return new Restoration(scanner, store, Platform.current(), kept, Set.of());
    }

    @Test
    void aFileTooLargeToCopyIsCutBackIfItOnlyGrew() throws IOException {
        assertThat(copier.keep(copier.survey(task, new Snapshot()), 1, Purpose.UNDO))
                .isTrue();
        write("restart", "bad");
        write("trajectory", LARGE + "more");
        plan().run(Optional.empty());
        assertThat(slot.file("restart")).hasContent("good");
        assertThat(slot.file("trajectory")).hasContent(LARGE);
        write("trajectory", "x" + LARGE);
        assertThat(plan().obstacles()).containsExactly(Path.of("trajectory"));
    }

    @Test
    void workIsSetAsideWholeOrNotAtAll() throws IOException {
        assertThat(copier.keep(copier.survey(task, new Snapshot()), 1, Purpose.SET_ASIDE))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"log, first second, true", "log, other, false", "restart, good and more, false"})
    void aRunningTasksFilesAreKeptOnlyIfTheyAreOfOneMoment(String name, String text, boolean kept) throws IOException {
        write("log", "first");
        WorkCopier.Survey survey = copier.survey(task, new Snapshot());
        write(name, text);
        assertThat(copier.keep(survey, 1, Purpose.GO_BACK)).isEqualTo(kept);
    }

    @Test
    void aCopyThatWasDeletedForRoomIsAnObstacle() throws IOException {
        copier.keep(copier.survey(task, new Snapshot()), 1, Purpose.UNDO);
        Files.delete(store.keptDirectory(1).resolve("0"));
        write("restart", "bad");
        assertThat(plan().obstacles()).containsExactly(Path.of("restart"));
    }
}
