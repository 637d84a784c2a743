package dev.baton.tool.commands;

import dev.baton.Api;
import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.BoincNumbers;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.checkpoint.SavedWork;
import dev.baton.engine.client.InitDataFile;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.rules.Host;
import dev.baton.rules.RecoveryRule;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Event;
import dev.baton.rules.Work;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.recovery.JobRecord;
import dev.baton.wrapper.recovery.RecordStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description = "Shows a slot's checkpoints, and what a restart on each device would do. It changes nothing.")
final class InspectCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SLOT", description = "A slot, or a folder in which a job has run.")
    Path directory = Path.of(".");

    @Mixin
    Format format = new Format();

    private final List<String> lines = new ArrayList<>();
    private final List<Object> checkpoints = new ArrayList<>();
    private final List<Object> restarts = new ArrayList<>();

    /** A device that the job could be started on, and the computer as that start would find it. */
    private record Start(String device, Host host) {}

    @Override
    public Integer call() throws IOException {
        Slot slot = new Slot(Format.directory(directory));
        InitData initData = InitDataFile.read(slot);
        JobRecord record = RecordStore.read(slot, Platform.current());
        if (record.prepared()) {
            lines.add(
                    "Tasks finished: " + record.tasksDone() + ", in " + Text.fixed(record.cpu(), 1) + " s of CPU time");
        }
        boolean running = record.task().started() && processTask(slot, initData, record);
        for (Path folder : Durable.list(slot.file(Slot.STATE))) {
            store(slot, initData, new SavedWork(folder, record::elapsed), new CheckpointStore(folder).files());
        }
        if (checkpoints.isEmpty() && !running) {
            lines.add("Baton has no checkpoint here.");
        }
        format.print(
                Format.object("tasksFinished", record.tasksDone(), "checkpoints", checkpoints, "restarts", restarts),
                lines);
        return 0;
    }

    private void store(Slot slot, InitData initData, SavedWork saved, List<Path> files) throws IOException {
        Checkpoint.Label usable = null;
        for (Path file : files) {
            String name = slot.directory().relativize(file).toString();
            try (Checkpoint checkpoint = Checkpoint.open(file)) {
                checkpoint.verify();
                Checkpoint.Label label = checkpoint.label();
                usable = usable == null ? label : usable;
                String device =
                        label.origin().device().map(Fingerprint::toString).orElse("the CPU");
                lines.add(name + ": intact, step " + label.step() + " (" + Text.fixed(100 * label.progress(), 1)
                        + "%), " + Text.size(Files.size(file)) + ", "
                        + (label.deviceBound() ? "device-bound" : "portable") + ", from " + device);
                checkpoints.add(Format.object(
                        "file",
                        name,
                        "intact",
                        true,
                        "step",
                        label.step(),
                        "progress",
                        label.progress(),
                        "deviceBound",
                        label.deviceBound(),
                        "device",
                        device));
            } catch (DamagedFileException e) {
                lines.add(name + ": damaged: " + Text.cause(e));
                checkpoints.add(Format.object("file", name, "intact", false, "cause", Text.cause(e)));
            }
        }
        if (usable == null) {
            if (!files.isEmpty()) {
                restart("any device", "start over", "no checkpoint is intact");
            }
            return;
        }
        String workunit = usable.origin().identity().getOrDefault("workunit", "");
        if (!workunit.equals(initData.workunit())) {
            restart("any device", "start over", "the checkpoint is of another workunit");
            return;
        }
        for (Start start : starts(initData, usable.origin().device().isPresent(), true)) {
            Action action = saved.decide(Optional.of(usable), saved.aside(usable.origin(), start.host()), start.host());
            restart(start.device(), words(action, "resume at step " + usable.step()), action.reason());
        }
    }

    /** Describes the process task that has been started, if the record's next task is one. */
    private boolean processTask(Slot slot, InitData initData, JobRecord record) throws IOException {
        List<TaskSpec> tasks = JobReader.read(slot.resolve("job.xml")).tasks();
        if (record.tasksDone() >= tasks.size() || !(tasks.get(record.tasksDone()) instanceof ProcessSpec task)) {
            return false;
        }
        boolean saved = task.checkpointFile().isEmpty() || Disk.exists(slot.resolve(task.checkpointFile()));
        Work work = record.task().saved().work(task, record.elapsed(), saved);
        lines.add("Task " + (record.tasksDone() + 1) + " (" + task.application() + ") is at " + describe(work));
        record.task().earlier().ifPresent(kept -> lines.add("Kept to go back to: " + describe(kept.work())));
        record.task().setAside().ifPresent(kept -> lines.add("Set aside: " + describe(kept.work())));
        for (Start start : starts(initData, work.gpu().isPresent(), false)) {
            Action action = RecoveryRule.decide(record.situation(Event.START, work, start.host()));
            boolean tries = action instanceof RecoveryRule.Resume || action instanceof RecoveryRule.Recompile;
            if (tries && work.changeTo(start.host().gpu()) != RestartRule.Change.NONE) {
                Action next = RecoveryRule.decide(record.situation(Event.REFUSED, work, start.host()));
                restart(start.device(), "resume", "another device; if the task refuses it: " + words(next, "resume"));
            } else {
                restart(
                        start.device(),
                        tries ? "resume" : words(action, ""),
                        tries ? "the same device" : action.reason());
            }
        }
        return true;
    }

    private static String describe(Work work) {
        return Text.fixed(100 * work.progress(), 1) + "% after "
                + work.running().toSeconds() + " s"
                + work.gpu().map(gpu -> ", from " + gpu).orElse("");
    }

    /** The starts to ask about: one on no device, or one for each card, or with {@code eachApi} for each view of it. */
    private static List<Start> starts(InitData initData, boolean onDevices, boolean eachApi) {
        Instant now = Instant.now();
        boolean byClient = initData.number("gpu_device_num", -1) >= 0;
        if (!onDevices) {
            Host host = Host.of(new Assignment.NoGpu(""), Optional.empty(), List.of(), byClient, initData, now);
            return List.of(new Start("the CPU", host));
        }
        List<DeviceInfo> found = Inventory.of(List.of(Api.values())).devices();
        List<List<DeviceInfo>> cards = DeviceRule.cards(found);
        List<Start> starts = new ArrayList<>();
        for (int card = 0; card < cards.size(); card++) {
            for (DeviceInfo device : eachApi ? cards.get(card) : cards.get(card).subList(0, 1)) {
                Assignment assignment = byClient
                        ? new Assignment.ByClient(
                                device.type(), BoincNumbers.of(cards, card), OptionalInt.empty(), true, List.of(), "")
                        : new Assignment.ByNumber(card, false, "");
                Host host = Host.of(assignment, Optional.of(device), found, byClient, initData, now);
                starts.add(new Start(
                        String.valueOf(
                                eachApi ? device.fingerprint() : host.gpu().orElseThrow()),
                        host));
            }
        }
        return starts;
    }

    private static String words(Action action, String resume) {
        if (action instanceof RecoveryRule.Resume) {
            return resume;
        } else if (action instanceof RecoveryRule.Recompile) {
            return "recompile and " + resume;
        } else if (action instanceof RecoveryRule.Wait) {
            return "wait";
        } else if (action instanceof RecoveryRule.GoBack) {
            return "go back";
        } else if (action instanceof RecoveryRule.TakeUp) {
            return "take up the work that was set aside";
        }
        return action instanceof RecoveryRule.StartOver ? "start over" : "fail";
    }

    private void restart(String device, String action, String reason) {
        lines.add("  on " + device + ": " + action + " (" + reason + ")");
        restarts.add(Format.object("device", device, "action", action, "reason", reason));
    }
}
