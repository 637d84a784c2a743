package dev.baton.tool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.device.DeviceInfo;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Jvm;
import dev.baton.engine.io.Log;
import dev.baton.engine.job.EngineJob;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.kernel.KernelCheck;
import dev.baton.wrapper.kernel.KernelCheck.Findings;
import dev.baton.wrapper.run.WrapperOptions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a {@link KernelCheck} of each kernel task. That happens in a process and a directory of its own, because a job
 * takes over its process's signals and writes to its slot, and a driver's compiler can crash.
 */
public final class CompileCheck {
    private static final String ERRORS = "errors";
    private static final String NOTES = "notes";
    private static final String SEPARATOR = "\0";

    private CompileCheck() {}

    /** Throws if a job's kernels do not fit it, and otherwise prints the notes. */
    static void require(Path folder) throws IOException {
        Findings findings = run(folder.resolve("job.xml"), folder, List.of());
        findings.notes().forEach(note -> System.err.println("note: " + note));
        if (!findings.errors().isEmpty()) {
            throw new BatonException(String.join("\n", findings.errors())
                    + "\nIf only this computer's device is at fault, give --no-compile");
        }
    }

    /** {@code arguments} are the wrapper's. */
    static Findings run(Path jobXml, Path folder, List<String> arguments) throws IOException {
        Path work = Files.createTempDirectory("baton-check");
        try {
            List<String> command = new ArrayList<>(List.of(Jvm.java().toString()));
            command.addAll(Jvm.arguments(CompileCheck.class));
            command.addAll(List.of(
                    jobXml.toAbsolutePath().toString(), folder.toAbsolutePath().toString()));
            command.addAll(arguments);
            Path log = work.resolve("output");
            int status = new ProcessBuilder(command)
                    .directory(work.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start()
                    .waitFor();
            if (status != 0) {
                throw new BatonException("the process that compiles the kernels ended with status " + status + ":\n"
                        + new String(Files.readAllBytes(log), UTF_8).strip());
            }
            return new Findings(read(work.resolve(ERRORS)), read(work.resolve(NOTES)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the check was interrupted");
        } finally {
            Durable.deleteTree(work);
        }
    }

    private static List<String> read(Path file) throws IOException {
        String text = Files.readString(file);
        return text.isEmpty() ? List.of() : List.of(text.split(SEPARATOR, -1));
    }

    /** The child process. Its arguments are {@code job.xml}, its folder, and the wrapper's arguments. */
    public static void main(String[] args) throws IOException, Session.NotStarted {
        List<String> arguments = List.of(args).subList(2, args.length);
        JobSpec job = WrapperOptions.parse(arguments).withParameters(JobReader.read(Path.of(args[0])));
        Slot folder = new Slot(Path.of(args[1]));
        Slot slot = Slot.current();
        Session session = Session.open(slot, arguments, new Log(System.err::println));
        Findings findings = new Findings(new ArrayList<>(), new ArrayList<>());
        List<Api> present = Inventory.of(List.of(Api.values())).devices().stream()
                .map(DeviceInfo::api)
                .distinct()
                .toList();
        for (KernelSpec task : job.kernelTasks()) {
            List<Api> apis = present.stream().filter(task::hasSourcesFor).toList();
            if (apis.isEmpty()) {
                findings.notes().add(task.sources() + " was not compiled: this computer has no device for it");
            }
            // OpenCL C that will run on CUDA, as PTX, can still be checked on OpenCL.
            for (Api api : task.api().filter(apis::contains).map(List::of).orElse(apis)) {
                check(session, task, new KernelCheck(task, api, folder::resolve, findings), findings);
            }
        }
        Files.writeString(slot.file(ERRORS), String.join(SEPARATOR, findings.errors()));
        Files.writeString(slot.file(NOTES), String.join(SEPARATOR, findings.notes()));
        Platform.current().exitNow(0);
    }

    private static void check(Session session, KernelSpec task, KernelCheck check, Findings findings) {
        Outcome outcome = new EngineJob(session, session.slot().state("check"), List.of(), fraction -> {}, job -> {})
                .run(check, Outcome.CHILD_FAILED);
        if (outcome instanceof Outcome.Failed failed) {
            findings.errors().add(failed.message().text());
        } else if (outcome instanceof Outcome.Postponed postponed) {
            findings.notes()
                    .add(task.sources() + " was not compiled: "
                            + postponed.reason().text());
        } else if (!(outcome instanceof Outcome.Finished)) {
            session.exit().now(outcome);
        }
    }
}
