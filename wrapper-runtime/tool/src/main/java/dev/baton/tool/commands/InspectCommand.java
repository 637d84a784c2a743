package dev.baton.tool.commands;

import dev.baton.Api;
import dev.baton.device.BoincNumbers;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.client.InitDataFile;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.process.JobRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    @Override
    public Integer call() throws IOException {
        Slot slot = new Slot(Format.directory(directory));
        JobRecord record = JobRecord.read(slot);
        if (record.prepared) {
            lines.add("Tasks finished: " + record.tasksDone + ", in " + Text.fixed(record.cpu, 1) + " s of CPU time");
        }
        if (record.recorded.isPresent()) {
            processTask(slot, record, record.recorded.get());
        }
        for (Path folder : Durable.list(slot.file(Slot.STATE))) {
            store(slot, new CheckpointStore(folder).files());
        }
        if (checkpoints.isEmpty() && record.recorded.isEmpty()) {
            lines.add("Baton has no checkpoint here.");
        }
        format.print(
                Format.object("tasksFinished", record.tasksDone, "checkpoints", checkpoints, "restarts", restarts),
                lines);
        return 0;
    }

    private void store(Slot slot, List<Path> files) throws IOException {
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
            } catch (IOException e) {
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
        Map<String, String> identity = new HashMap<>(usable.origin().identity());
        identity.put("workunit", InitDataFile.read(slot).workunit());
        List<Optional<Fingerprint>> candidates = usable.origin().device().isEmpty()
                ? List.of(Optional.empty())
                : Inventory.of(List.of(Api.values())).devices().stream()
                        .map(device -> Optional.of(device.fingerprint()))
                        .toList();
        for (Optional<Fingerprint> device : candidates) {
            RestartRule.Decision decision =
                    RestartRule.decide(usable.origin(), new RestartRule.Saved(identity, device), usable.deviceBound());
            restart(
                    device.map(Fingerprint::toString).orElse("the CPU"),
                    switch (decision.action()) {
                        case RESUME -> "resume at step " + usable.step();
                        case RECOMPILE -> "recompile and resume at step " + usable.step();
                        case START_OVER -> "start over";
                    },
                    decision.reason());
        }
    }

    private void processTask(Slot slot, JobRecord record, Seat recorded) throws IOException {
        List<TaskSpec> tasks = JobReader.read(slot.resolve("job.xml")).tasks();
        if (record.tasksDone >= tasks.size() || !(tasks.get(record.tasksDone) instanceof ProcessSpec task)) {
            return;
        }
        lines.add("Task " + (record.tasksDone + 1) + " (" + task.application() + ") is at "
                + Text.fixed(100 * record.fraction, 1) + "%, from " + recorded);
        List<List<DeviceInfo>> cards =
                DeviceRule.cards(Inventory.of(List.of(Api.values())).devices());
        for (int number = 0; number < cards.size(); number++) {
            DeviceInfo device = cards.get(number).get(0);
            boolean byClient = !recorded.type().isEmpty();
            Seat seat = new Seat(
                    byClient ? device.type() : "",
                    byClient ? BoincNumbers.of(cards, number) : number,
                    Optional.of(device.fingerprint()));
            RestartRule.Change change = RestartRule.change(recorded, seat);
            if (change == RestartRule.Change.MODEL && task.has(ProcessSpec.Flag.DEVICE_BOUND)) {
                restart(seat.toString(), "start over", "another model, and the task is device-bound");
            } else {
                restart(
                        seat.toString(),
                        "resume",
                        change == RestartRule.Change.NONE
                                ? "the same device"
                                : "another device, so the task starts over if it fails");
            }
        }
    }

    private void restart(String device, String action, String reason) {
        lines.add("  on " + device + ": " + action + " (" + reason + ")");
        restarts.add(Format.object("device", device, "action", action, "reason", reason));
    }
}
