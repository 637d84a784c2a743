package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Client;
import dev.baton.InitData;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.ClientConnection;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Mailbox;
import dev.baton.engine.io.Disk;
import java.net.URI;
import java.util.Optional;
import java.util.OptionalInt;

/** {@link Client}: what an app can ask of the BOINC client and tell it. */
final class JobClient implements Client {
    private final JobInfo info;
    private final ClientConnection connection;
    private final Mailbox mailbox;
    private final Accounts accounts;
    private final Outputs outputs;
    private final AppTimers timers;
    private final JobOutcome outcome;
    private volatile boolean sawStop;

    JobClient(
            JobInfo info,
            ClientConnection connection,
            Mailbox mailbox,
            Accounts accounts,
            Outputs outputs,
            AppTimers timers,
            JobOutcome outcome) {
        this.info = info;
        this.connection = connection;
        this.mailbox = mailbox;
        this.accounts = accounts;
        this.outputs = outputs;
        this.timers = timers;
        this.outcome = outcome;
    }

    @Override
    public boolean standalone() {
        return info.standalone();
    }

    @Override
    public InitData initData() {
        return info.refresh();
    }

    @Override
    public Status status() {
        Status status = connection.status();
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
        outcome.perform("A trickle message cannot be queued", () -> mailbox.trickleUp(variety, body));
    }

    @Override
    public Optional<String> trickleDown() {
        return outcome.attempt("A trickle message cannot be read", mailbox::trickleDown);
    }

    @Override
    public void upload(String logicalName) {
        if (outputs.isAppended(logicalName)) {
            throw new IllegalArgumentException(
                    logicalName + " is appended to, so it is not complete until the job has finished");
        }
        outcome.perform("The upload of " + logicalName + " cannot be requested", () -> {
            if (!Disk.exists(outputs.resolve(logicalName))) {
                throw new BatonException("cannot upload " + logicalName + ": it is missing");
            }
            outputs.release(logicalName);
            mailbox.upload(logicalName);
        });
    }

    @Override
    public OptionalInt uploadStatus(String logicalName) {
        return outcome.attempt(
                "The upload status of " + logicalName + " cannot be read", () -> mailbox.uploadStatus(logicalName));
    }

    @Override
    public void wantNetwork(boolean wanted) {
        accounts.extra("want_network", wanted ? 1 : 0);
    }

    @Override
    public void wantToCompute(boolean wanted) {
        accounts.extra("sporadic_ac", wanted ? 2 : 1);
    }

    @Override
    public void webGraphics(URI address) {
        mailbox.graphics("web_graphics_url", address.toASCIIString());
    }

    @Override
    public void remoteDesktop(String address) {
        mailbox.graphics("remote_desktop_addr", address);
    }

    @Override
    public void operations(double floatingPoint, double integer) {
        accounts.extra("fpops_cumulative", floatingPoint);
        accounts.extra("intops_cumulative", integer);
    }

    @Override
    public void operationsPerCpuSecond(double floatingPoint, double integer) {
        accounts.extra("fpops_per_cpu_sec", floatingPoint);
        accounts.extra("intops_per_cpu_sec", integer);
    }

    @Override
    public void workingSet(long bytes) {
        accounts.extra("wss", bytes);
    }

    @Override
    public void otherProcess(long pid) {
        accounts.extra("other_pid", pid);
    }

    @Override
    public void everySecond(Runnable action) {
        timers.add(action);
    }
}
