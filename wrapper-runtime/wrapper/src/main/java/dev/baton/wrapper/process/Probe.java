package dev.baton.wrapper.process;

import dev.baton.Api;
import dev.baton.device.Choice;
import dev.baton.device.DeviceRule;
import dev.baton.device.Fingerprint;
import dev.baton.engine.client.Session;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.device.Watchdog;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Jvm;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Priority;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt to identify the assigned GPU, in a child process with a time limit. */
final class Probe {
    private static final double SECONDS = Watchdog.BASE / 4;

    private final Session session;
    private final Supervisor supervisor;
    private final Path answer;
    private final Child child;
    private final double deadline;
    private @Nullable Choice choice;

    /** Lists the devices. One with the given fingerprint counts only if it also opens. */
    Probe(Session session, Supervisor supervisor, Optional<Fingerprint> tried) throws IOException {
        this.session = session;
        this.supervisor = supervisor;
        answer = session.slot().state(ProbeMain.KIND);
        Path output = session.slot().state("probe.log");
        Durable.delete(answer);
        Durable.delete(output);
        List<String> arguments = Jvm.arguments(ProbeMain.class);
        arguments.add(0, "-XX:ErrorFile=" + output);
        arguments.add(answer.toString());
        arguments.add(tried.map(ProbeMain::name).orElse("none"));
        Inventory.apisFor(session.info().assignment(), List.of(Api.values())).forEach(api -> arguments.add(api.name()));
        String line = "\"" + String.join("\" \"", arguments) + "\"";
        child = supervisor.start(new Command(
                Jvm.java(),
                arguments,
                line,
                Map.of(),
                session.slot().directory(),
                Optional.empty(),
                Optional.of(output),
                Optional.empty(),
                output,
                Priority.INHERITED));
        deadline = session.accounts().running() + SECONDS;
    }

    /** The device rule's answer, once there is one. A probe that hangs or crashes finds nothing. */
    Optional<Choice> result() {
        if (choice == null && child.exit().isPresent()) {
            choice = readAnswer()
                    .map(header -> DeviceRule.choose(
                            session.info().assignment(), ProbeMain.devices(header), List.of(Api.values())))
                    .orElse(new Choice.Refusal(
                            Choice.Kind.MISSING,
                            "asking its driver ended with " + child.exit().get().description()));
        } else if (choice == null && session.accounts().running() > deadline) {
            supervisor.kill(child.tree());
            choice = new Choice.Refusal(
                    Choice.Kind.MISSING, "its driver did not answer in " + Math.round(SECONDS) + " s");
        }
        return Optional.ofNullable(choice);
    }

    private Optional<Header> readAnswer() {
        try {
            return Header.read(answer, ProbeMain.KIND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the answer, unless the job is told to stop. */
    Optional<Choice> await() {
        while (result().isEmpty() && !session.control().stopping()) {
            session.control()
                    .await(() -> result().isPresent() || session.control().stopping(), 200);
        }
        return session.control().stopping() ? Optional.empty() : result();
    }
}
