package dev.baton.wrapper.recovery;

import dev.baton.Api;
import dev.baton.JobStopped;
import dev.baton.device.Assignment;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.device.Fingerprint;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.device.Watchdog;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Jvm;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Priority;
import dev.baton.wrapper.process.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One attempt to list the computer's devices, in a child process with a time limit. */
final class Probe {
    private static final double SECONDS = Watchdog.BASE / 4;

    /**
     * What a probe found. One that hangs or crashes finds nothing.
     *
     * @param choice the device rule's answer for the job's assignment
     */
    record Answer(Choice choice, List<DeviceInfo> devices) {
        private static Answer none(String cause) {
            return new Answer(new Choice.Refusal(Choice.Kind.MISSING, cause), List.of());
        }

        Optional<DeviceInfo> device() {
            return choice instanceof Choice.Use use ? Optional.of(use.device()) : Optional.empty();
        }
    }

    private final Assignment assignment;
    private final Accounts accounts;
    private final Supervisor supervisor;
    private final Path file;
    private final Child child;
    private final double deadline;

    /** Starts listing the devices. One with the given fingerprint counts only if it also opens. */
    Probe(Slot slot, Assignment assignment, Accounts accounts, Supervisor supervisor, Optional<Fingerprint> tried)
            throws IOException {
        this.assignment = assignment;
        this.accounts = accounts;
        this.supervisor = supervisor;
        file = slot.state(ProbeMain.KIND);
        Path output = slot.state("probe.log");
        Durable.directory(slot.file(Slot.STATE));
        Durable.delete(file);
        Durable.delete(output);
        List<String> arguments = Jvm.modestArguments(ProbeMain.class);
        arguments.add(0, "-XX:ErrorFile=" + output);
        arguments.add(file.toString());
        arguments.add(tried.map(ProbeMain::name).orElse("none"));
        Inventory.apisFor(assignment, List.of(Api.values())).forEach(api -> arguments.add(api.name()));
        String line = "\"" + String.join("\" \"", arguments) + "\"";
        child = supervisor.start(new Command(
                Jvm.java(),
                arguments,
                line,
                Map.of(),
                slot.directory(),
                Optional.empty(),
                Optional.of(output),
                Optional.empty(),
                output,
                Priority.INHERITED));
        deadline = accounts.running() + SECONDS;
    }

    /** The answer, once there is one. */
    Optional<Answer> answer() throws IOException {
        Optional<Child.Exit> exit = child.exit();
        if (exit.isPresent()) {
            Optional<Header> header = Header.read(file, ProbeMain.KIND);
            if (header.isEmpty()) {
                return Optional.of(
                        Answer.none("asking its driver ended with " + exit.get().description()));
            }
            List<DeviceInfo> devices = ProbeMain.devices(header.get());
            return Optional.of(new Answer(DeviceRule.choose(assignment, devices, List.of(Api.values())), devices));
        } else if (accounts.running() > deadline) {
            supervisor.kill(child);
            return Optional.of(Answer.none("its driver did not answer in " + Math.round(SECONDS) + " s"));
        }
        return Optional.empty();
    }

    /** Waits for the answer, unless the job is told to stop. */
    Answer await(Control control) throws IOException {
        while (true) {
            long seen = control.changes();
            Optional<Answer> answer = answer();
            if (control.stopping()) {
                throw new JobStopped("the job was told to stop");
            } else if (answer.isPresent()) {
                return answer.get();
            }
            control.awaitChange(seen, 200);
        }
    }
}
