package dev.baton.engine.job;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Log;
import dev.baton.spi.JobRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs a linked app's job in the current directory. */
public final class LinkedRuntime implements JobRuntime {
    /** For {@link java.util.ServiceLoader}. */
    public LinkedRuntime() {}

    @Override
    public void run(List<String> arguments, Baton.App app) {
        int status;
        try {
            Start start = new Start(arguments);
            Outcome outcome = start.finishedEarlier().orElseGet(() -> start.record(start.runWithThreads(app)));
            System.out.flush();
            status = start.session.exit().conclude(outcome);
            if (!(outcome instanceof Outcome.Finished)) {
                // Threads that the stop left running, or a lost GPU's driver, must not be able to change the status.
                start.session.exit().now(outcome);
            }
        } catch (Session.NotStarted e) {
            status = e.status;
        }
        System.exit(status);
    }

    @Override
    public Job open(List<String> arguments) {
        Start start;
        try {
            start = new Start(arguments);
        } catch (Session.NotStarted e) {
            if (e.outcome instanceof Outcome.Failed failed) {
                throw new BatonException(failed.message().text(), e);
            }
            throw new JobStopped("the job cannot start now");
        }
        // Running the app again would apply it to its own results, and there is no job to give it in place of that.
        start.finishedEarlier().ifPresent(start.session.exit()::now);
        AtomicBoolean open = new AtomicBoolean(true);
        return start.job(job -> {
            if (open.getAndSet(false)) {
                start.close(job);
            }
        });
    }

    /** One start of the app. */
    private static final class Start {
        private final Session session;
        private final List<String> arguments;
        private final Path directory;
        private final FinishRecord finish;

        Start(List<String> commandLine) throws Session.NotStarted {
            Slot slot = Slot.current();
            boolean outsideSlot = Files.notExists(slot.file(Slot.INIT_DATA));
            session = Session.open(
                    slot, commandLine, Log.standard(outsideSlot ? Optional.empty() : Optional.of(slot.file(Slot.LOG))));
            arguments = Arguments.without("--device", session.info().arguments().all());
            directory = slot.state("app");
            finish = new FinishRecord(slot, session.info(), directory, arguments);
            RunCommandLink.attach(session, directory);
        }

        EngineJob job(Consumer<EngineJob> onClose) {
            return new EngineJob(session, directory, arguments, session.accounts()::fraction, onClose);
        }

        /** The outcome of a start that need not, or cannot, run the app. */
        Optional<Outcome> finishedEarlier() {
            try {
                return finish.earlier();
            } catch (IOException e) {
                return Optional.of(
                        session.faults().ofFile("The task's results cannot be completed", e, EngineJob.APP_FAILED));
            }
        }

        /**
         * Runs the app in a thread group of its own. A worker that dies leaves its share undone, and the app may then wait
         * for ever or finish with a wrong result, so the job fails at once.
         */
        Outcome runWithThreads(Baton.App app) {
            EngineJob job = job(closed -> {});
            ThreadGroup group = new ThreadGroup("baton-app") {
                @Override
                public void uncaughtException(Thread thread, Throwable problem) {
                    Outcome outcome = job.threw(problem);
                    if (outcome instanceof Outcome.Failed || outcome instanceof Outcome.Postponed) {
                        session.exit().now(outcome);
                    }
                }
            };
            try {
                return CompletableFuture.supplyAsync(
                                () -> job.run(app, EngineJob.APP_FAILED),
                                body -> new Thread(group, body, "baton-app").start())
                        .join();
            } catch (RuntimeException | OutOfMemoryError e) {
                // The thread could not be started, or the job could not be closed.
                Outcome outcome = job.threw(e);
                return outcome instanceof Outcome.Finished ? session.faults().of(e, EngineJob.APP_FAILED) : outcome;
            }
        }

        /** Makes a finished job's results durable and records that. */
        Outcome record(Outcome outcome) {
            try {
                if (outcome instanceof Outcome.Finished finished) {
                    session.outputSync().sync();
                    finish.write(finished);
                }
                return outcome;
            } catch (IOException e) {
                return session.faults().ofFile("The results cannot be made durable", e, EngineJob.APP_FAILED);
            }
        }

        /** Throws if the job failed or was postponed, so that a {@code main} which then returns cannot pass for success. */
        void close(EngineJob job) {
            Outcome outcome = record(job.release());
            session.exit().conclude(outcome);
            try {
                session.exit().leaveToApp();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (outcome instanceof Outcome.Failed failed) {
                throw new BatonException(failed.message().text());
            } else if (outcome instanceof Outcome.Postponed postponed) {
                throw new JobStopped(postponed.reason().text());
            }
        }
    }
}
