package dev.baton.tool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.client.Ending;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Log;
import dev.baton.tool.packaging.LinkedApp;
import dev.baton.wrapper.run.JobRun;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description =
                "Runs a job in its folder, or a linked app, with no client. Ctrl-C or TERM saves, and running again resumes.")
final class RunCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "DIR",
            description = "The folder with job.xml; or with --jar, the one to run in. Default with --jar: this one.")
    @Nullable
    String first;

    @Parameters(
            index = "1..*",
            paramLabel = "ARGUMENT",
            description = "The workunit's command line and the wrapper's options, after --.")
    List<String> arguments = new ArrayList<>();

    @Mixin
    JarOptions jars = new JarOptions();

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "--device", paramLabel = "N", description = "The device, as 'baton devices' numbers them.")
    @Nullable
    Integer device;

    @Option(
            names = "--again",
            description =
                    "Run the job from its start. The files that a job folder's earlier run made are moved to baton_state/earlier.")
    boolean again;

    @Override
    public Integer call() throws IOException {
        CommandLine line = Objects.requireNonNull(spec).commandLine();
        Optional<LinkedApp> app = jars.app();
        List<String> typed = line.getParseResult().originalArgs();
        // A linked app needs no folder, so the first word after -- may be its own.
        if (app.isPresent() && typed.contains("--") && typed.size() - typed.indexOf("--") > arguments.size() + 1) {
            arguments.add(0, Objects.requireNonNull(first));
            first = null;
        } else if (app.isEmpty() && first == null) {
            throw new ParameterException(line, "Give a job folder, or a linked app's --jar");
        }
        Path directory = Format.directory(Path.of(first == null ? "." : first));
        List<String> all = new ArrayList<>(device == null ? List.of() : List.of("--device", device.toString()));
        all.addAll(arguments);
        ProgressBar bar = new ProgressBar();
        int status =
                app.isPresent() ? AppProcess.run(app.get(), directory, all, again, bar) : runJob(directory, all, bar);
        if (status == Ending.TRY_AGAIN) {
            bar.print("run the same command again" + (again ? ", without --again," : "") + " to resume");
        }
        return status;
    }

    private int runJob(Path directory, List<String> all, ProgressBar bar) throws IOException {
        Slot slot = new Slot(directory.toRealPath());
        if (!Disk.exists(slot.file("job.xml"))) {
            throw new BatonException("there is no job.xml in " + directory);
        }
        long logged = Disk.sizeBelow(slot.file(Slot.LOG));
        Session session;
        try {
            session = Session.open(slot, all, new Log(bar::print));
        } catch (Session.NotStarted e) {
            return Ending.commandStatus(e.outcome);
        }
        Runnable stopDrawing = session.timers()
                .onTick(() -> bar.update(
                        session.accounts().fraction(), session.accounts().running()));
        Outcome outcome = JobRun.run(session, again);
        stopDrawing.run();
        if (outcome instanceof Outcome.Failed) {
            showTaskErrors(slot, logged, bar);
        }
        session.exit().conclude(outcome);
        return Ending.commandStatus(outcome);
    }

    private static void showTaskErrors(Slot slot, long from, ProgressBar bar) throws IOException {
        long size = Disk.sizeBelow(slot.file(Slot.LOG));
        if (size > from) {
            try (InputStream log = Files.newInputStream(slot.file(Slot.LOG))) {
                log.skipNBytes(Math.max(from, size - 2000));
                bar.print("the end of " + Slot.LOG + ":\n"
                        + new String(log.readAllBytes(), UTF_8).indent(4).stripTrailing());
            }
        }
    }
}
