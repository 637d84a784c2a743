package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Client;
import dev.baton.InitData;
import dev.baton.engine.client.Session;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** The API's view of a session. */
final class JobClient implements Client {
    private final Session session;
    private final Predicate<String> appended;
    private final List<Runnable> timers = new CopyOnWriteArrayList<>();
    private long lastSecond = System.nanoTime();

    private volatile boolean sawStop;

    JobClient(Session session, Predicate<String> appended) {
        this.appended = appended;
        this.session = session;
    }

    /** Runs the app's timers. One that throws is dropped, so that the client is still answered. */
    void tick() {
        if (System.nanoTime() - lastSecond >= 1_000_000_000) {
            lastSecond = System.nanoTime();
            for (Runnable timer : List.copyOf(timers)) {
                try {
                    timer.run();
                } catch (RuntimeException | Error e) {
                    timers.remove(timer);
                    session.log().line("an action that ran every second threw, and is dropped: " + e);
                }
            }
        }
    }

    @Override
    public boolean standalone() {
        return session.info().standalone();
    }

    @Override
    public InitData initData() {
        return session.info().initData();
    }

    @Override
    public Status status() {
        Status status = session.client().status();
        if (status.stopping()) {
            sawStop = true;
        }
        return status;
    }

    /** Whether the app has been shown a status that says to stop. */
    boolean sawStop() {
        return sawStop;
    }

    @Override
    public void trickleUp(String variety, String body) {
        try {
            session.mailbox().trickleUp(variety, body);
        } catch (IOException e) {
            throw new BatonException("cannot queue a trickle message: " + Text.cause(e), e);
        }
    }

    @Override
    public Optional<String> trickleDown() {
        try {
            return session.mailbox().trickleDown();
        } catch (IOException e) {
            throw new BatonException("cannot read a trickle message: " + Text.cause(e), e);
        }
    }

    @Override
    public void upload(String logicalName) {
        if (appended.test(logicalName)) {
            throw new IllegalArgumentException(
                    logicalName + " is appended to, so it is not complete until the job has finished");
        }
        try {
            session.mailbox().upload(logicalName);
        } catch (IOException e) {
            throw new BatonException("cannot upload " + logicalName + ": " + Text.cause(e), e);
        }
    }

    @Override
    public OptionalInt uploadStatus(String logicalName) {
        try {
            return session.mailbox().uploadStatus(logicalName);
        } catch (IOException e) {
            throw new BatonException("cannot read the upload status of " + logicalName + ": " + Text.cause(e), e);
        }
    }

    @Override
    public void wantNetwork(boolean wanted) {
        session.accounts().extra("want_network", wanted ? 1 : 0);
    }

    @Override
    public void wantToCompute(boolean wanted) {
        session.accounts().extra("sporadic_ac", wanted ? 2 : 1);
    }

    @Override
    public void webGraphics(URI address) {
        session.mailbox().graphics("web_graphics_url", address.toASCIIString());
    }

    @Override
    public void remoteDesktop(String address) {
        session.mailbox().graphics("remote_desktop_addr", address);
    }

    @Override
    public void operations(double floatingPoint, double integer) {
        session.accounts().extra("fpops_cumulative", floatingPoint);
        session.accounts().extra("intops_cumulative", integer);
    }

    @Override
    public void operationsPerCpuSecond(double floatingPoint, double integer) {
        session.accounts().extra("fpops_per_cpu_sec", floatingPoint);
        session.accounts().extra("intops_per_cpu_sec", integer);
    }

    @Override
    public void workingSet(long bytes) {
        session.accounts().extra("wss", bytes);
    }

    @Override
    public void otherProcess(long pid) {
        session.accounts().extra("other_pid", pid);
    }

    @Override
    public void everySecond(Runnable action) {
        timers.add(action);
    }
}
