package dev.baton.engine.job;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.os.Platform;
import dev.baton.spi.JobRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs a linked app's job in the current directory. */
public final class LinkedRuntime implements JobRuntime {
    private static final int FAILURE = 1;
    private static final String FINISHED = "finished";

    /** For {@link java.util.ServiceLoader}. */
    public LinkedRuntime() {}

    @Override
    public void run(List<String> arguments, Baton.App app) {
        int status;
        try {
            Session session = connect(arguments);
            Outcome outcome = finishedEarlier(session).orElseGet(() -> settle(session, runWithThreads(session, app)));
            System.out.flush();
            status = session.exit().conclude(outcome);
            if (!(outcome instanceof Outcome.Finished)) {
                // Threads that the stop left running, or a lost GPU's driver, must not be able to change the status.
                Platform.current().exitNow(status);
            }
        } catch (Session.NotStarted e) {
            status = e.status;
        }
        System.exit(status);
    }

    /**
     * Runs the app in a thread group of its own. A worker that dies leaves its share undone, and the app may then wait
     * for ever or finish with a wrong result, so the job fails at once.
     */
    private static Outcome runWithThreads(Session session, Baton.App app) {
        EngineJob job = job(session, closed -> {});
        ThreadGroup group = new ThreadGroup("baton-app") {
            @Override
            public void uncaughtException(Thread thread, Throwable problem) {
                Outcome outcome = job.threw(problem, FAILURE);
                if (outcome instanceof Outcome.Failed || outcome instanceof Outcome.Postponed) {
                    session.exit().now(outcome);
                }
            }
        };
        return CompletableFuture.supplyAsync(
                        () -> job.run(app, FAILURE), body -> new Thread(group, body, "baton-app").start())
                .join();
    }

    @Override
    public Job open(List<String> arguments) {
        Session session;
        try {
            session = connect(arguments);
        } catch (Session.NotStarted e) {
            if (e.outcome instanceof Outcome.Failed failed) {
                throw new BatonException(failed.message().text(), e);
            }
            throw new JobStopped("the slot is not free");
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return job(session, job -> {
            if (open.getAndSet(false)) {
                close(session, job);
            }
        });
    }

    /** Throws if the job failed or was postponed, so that a {@code main} which then returns cannot pass for success. */
    private static void close(Session session, EngineJob job) {
        Outcome outcome = settle(session, job.release(FAILURE));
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

    private static Session connect(List<String> arguments) throws Session.NotStarted {
        Slot slot = Slot.current();
        boolean inSlot = Files.exists(slot.file(Slot.INIT_DATA));
        return Session.open(
                slot, arguments, Log.standard(inSlot ? Optional.of(slot.file(Slot.LOG)) : Optional.empty()));
    }

    private static EngineJob job(Session session, Consumer<EngineJob> onClose) {
        List<String> arguments =
                Arguments.without("--device", session.info().arguments().all());
        return new EngineJob(session, session.slot().state("app"), arguments, session.accounts()::fraction, onClose);
    }

    /** A client that asked for a quit just as the job finished starts it again. */
    private static Optional<Outcome> finishedEarlier(Session session) {
        Optional<Header> record;
        try {
            record = Header.read(session.slot().state(FINISHED), FINISHED);
        } catch (IOException e) {
            return Optional.of(session.faults().ofFile("The task's record cannot be read", e, FAILURE));
        }
        return record.filter(header -> !session.info().standalone()
                        && header.text("workunit")
                                .equals(session.info().initData().workunit()))
                .map(header -> new Outcome.Finished(
                        header.has("message")
                                ? Optional.of(new Message(
                                        header.text("message"), Boolean.parseBoolean(header.text("notice"))))
                                : Optional.empty()));
    }

    /** Makes a finished job's outputs durable and records that. With no client, the next run starts afresh. */
    private static Outcome settle(Session session, Outcome outcome) {
        try {
            if (outcome instanceof Outcome.Finished finished) {
                session.outputSync().sync();
                if (session.info().standalone()) {
                    Durable.deleteTree(session.slot().state("app"));
                } else {
                    Header header = new Header()
                            .put("workunit", session.info().initData().workunit());
                    finished.message()
                            .ifPresent(message ->
                                    header.put("message", message.text()).put("notice", message.notice()));
                    Durable.directory(session.slot().file(Slot.STATE));
                    Durable.replace(session.slot().state(FINISHED), header.encode(FINISHED));
                }
            }
            return outcome;
        } catch (IOException e) {
            return session.faults().judge(Blame.COMPUTER, "The results cannot be made durable: " + Text.cause(e));
        }
    }
}
