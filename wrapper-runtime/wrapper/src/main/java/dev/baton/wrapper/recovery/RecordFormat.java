package dev.baton.wrapper.recovery;

import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.rules.Waits;
import dev.baton.rules.Work;
import dev.baton.rules.Work.Binding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A {@link JobRecord} as the fields of a header. A field that an earlier release did not write has a default. */
final class RecordFormat {
    private RecordFormat() {}

    static Header encode(JobRecord record) {
        TaskRecord task = record.task();
        Header header = new Header()
                .put("workunit", record.identity().workunit())
                .put("result", record.identity().result())
                .put("setup", record.identity().setup())
                .put("left", record.identity().left())
                .put("prepared", record.prepared())
                .put("tasks-done", record.tasksDone())
                .put("tasks", record.tasksDigest())
                .put("baseline", record.baseline())
                .put("restoring", record.restoring())
                .put("cpu", Text.fixed(record.cpu(), 6))
                .put("elapsed", Text.fixed(record.elapsed(), 6))
                .put("started", task.started())
                .put("definition", task.definition())
                .put("binding", task.saved().binding())
                .put("fraction", task.saved().fraction())
                .put("began", task.saved().began())
                .put("stamp", task.saved().stamp())
                .put("waits", task.tries().waits().encode())
                .put("failed", task.tries().failed())
                .put("lost", task.tries().lostSeconds());
        for (int i = 0; i < record.zips().size(); i++) {
            header.put("zip." + i, record.zips().get(i));
        }
        putSeat(header, "recorded.", task.saved().gpu());
        putSeat(header, "running.", record.deviceFiles().lastGpu());
        if (record.deviceFiles().foreign()) {
            header.put("foreign-files", true);
        }
        putKept(header, "before-attempt.", task.beforeAttempt());
        putKept(header, "earlier.", task.earlier());
        putKept(header, "set-aside.", task.setAside());
        return header;
    }

    static JobRecord decode(Header header) {
        int done = (int) header.whole("tasks-done");
        Optional<Seat> gpu = seat(header, "recorded.");
        // The first release had a baseline for each task that had started on a GPU, and restored only baselines.
        boolean startingOver = header.has("starting-over");
        boolean started = flag(header, "started", gpu.isPresent() && !startingOver);
        int oldBaseline = started || startingOver ? done : done > 0 ? 0 : -1;
        TaskRecord task = new TaskRecord(
                started,
                header.text("definition"),
                new TaskRecord.Saved(
                        gpu,
                        binding(header, ""),
                        header.number("fraction"),
                        header.number("began"),
                        header.text("stamp")),
                new TaskRecord.Tries(
                        Waits.decode(header.text("waits")), flag(header, "failed", false), header.number("lost")),
                kept(header, "before-attempt."),
                kept(header, "earlier."),
                kept(header, "set-aside."));
        return new JobRecord(
                new JobRecord.Identity(
                        header.text("workunit"), header.text("result"), header.text("setup"), header.text("left")),
                flag(header, "prepared", true),
                List.copyOf(header.under("zip.").values()),
                done,
                header.text("tasks"),
                header.has("baseline") ? (int) header.whole("baseline") : oldBaseline,
                startingOver ? SnapshotStore.baseline(done) : header.text("restoring"),
                startingOver ? TaskRecord.NOT_STARTED : task,
                new JobRecord.DeviceFiles(seat(header, "running."), header.has("foreign-files")),
                header.number("cpu"),
                header.number("elapsed"));
    }

    private static boolean flag(Header header, String name, boolean otherwise) {
        return header.has(name) ? Boolean.parseBoolean(header.text(name)) : otherwise;
    }

    private static Binding binding(Header header, String prefix) {
        return header.has(prefix + "binding") ? Binding.valueOf(header.text(prefix + "binding")) : Binding.PORTABLE;
    }

    private static void putKept(Header header, String prefix, Optional<TaskRecord.Kept> kept) {
        if (kept.isPresent()) {
            Work work = kept.get().work();
            header.put(prefix + "snapshot", kept.get().number())
                    .put(prefix + "task", kept.get().task())
                    .put(prefix + "binding", work.binding())
                    .put(prefix + "fraction", work.progress())
                    .put(prefix + "millis", work.running().toMillis());
            putSeat(header, prefix, work.gpu());
        }
    }

    private static Optional<TaskRecord.Kept> kept(Header header, String prefix) {
        if (!header.has(prefix + "snapshot")) {
            return Optional.empty();
        }
        Work work = new Work(
                seat(header, prefix),
                binding(header, prefix),
                header.number(prefix + "fraction"),
                Duration.ofMillis(header.whole(prefix + "millis")));
        return Optional.of(
                new TaskRecord.Kept(header.whole(prefix + "snapshot"), (int) header.whole(prefix + "task"), work));
    }

    private static void putSeat(Header header, String prefix, Optional<Seat> seat) {
        if (seat.isPresent()) {
            header.put(prefix + "type", seat.get().type())
                    .put(prefix + "number", seat.get().number())
                    .putDevice(prefix, seat.get().fingerprint());
        }
    }

    private static Optional<Seat> seat(Header header, String prefix) {
        return header.has(prefix + "number")
                ? Optional.of(new Seat(
                        header.text(prefix + "type"), (int) header.whole(prefix + "number"), header.device(prefix)))
                : Optional.empty();
    }
}
