package dev.baton.wrapper.process;

import dev.baton.engine.client.Control;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.ProcessFamily;
import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Keeps all of a job's processes in step with the client: suspended, resumed, counted and in the end stopped. */
public final class Supervisor implements AutoCloseable {
    private static final long GRACE_MILLIS = 20_000;
    private static final long KILL_MILLIS = 3000;
    private static final long SECOND = 1_000_000_000;
    private static final String STRAYS = "strays";

    private final Session session;
    private final Control control;
    private final boolean catchableSuspend;
    private final ProcessFamily family;
    private final Runnable stopTicking;
    private List<String> strays = List.of();
    private boolean paused;
    private boolean draining;
    private long lastCount;
    private long countAfter = Long.MAX_VALUE;

    public Supervisor(Session session, boolean catchableSuspend) throws IOException {
        this.session = session;
        this.catchableSuspend = catchableSuspend;
        control = session.control();
        family = Platform.current().newFamily(control::wake);
        Optional<Header> earlier = Header.read(session.slot().state(STRAYS), STRAYS);
        int ended = earlier.isEmpty()
                ? 0
                : family.endStrays(List.copyOf(earlier.get().under("").keySet()));
        if (ended > 0) {
            session.log().line("ended " + ended + " processes that survived an earlier start");
        }
        stopTicking = session.timers().onTick(this::tick);
    }

    public synchronized Child start(Command command) throws IOException {
        if (strays.isEmpty()) {
            // The family is on file before it has a member, in case this process is killed at once.
            count();
        }
        Child child = family.start(command);
        if (paused) {
            family.suspend(catchableSuspend);
        }
        // A new process is looked at soon and then less often, as that is when most detach their helpers.
        lastCount = System.nanoTime();
        countAfter = SECOND / 32;
        return child;
    }

    private synchronized void tick() {
        boolean pause = control.suspended() && !draining && !control.stopping();
        if (pause && !paused) {
            family.suspend(catchableSuspend);
        } else if (paused && !pause) {
            family.resume();
        }
        paused = pause;
        if (System.nanoTime() - lastCount >= countAfter) {
            countAfter = Math.min(SECOND - SECOND / 20, 2 * countAfter);
            count();
        }
    }

    /** Brings the CPU time and the list of strays up to date. */
    public synchronized void count() {
        lastCount = System.nanoTime();
        session.accounts().childCpu(family.cpuSeconds());
        if (!family.strays().equals(strays)) {
            Header names = new Header();
            family.strays().forEach(name -> names.put(name, ""));
            try {
                Durable.directory(session.slot().file(Slot.STATE));
                Durable.publish(session.slot().state(STRAYS), names.encode(STRAYS));
                strays = family.strays();
            } catch (IOException triedAgainNextTime) {
                // They still end with the job, unless this process is killed.
            }
        }
    }

    synchronized boolean isEmpty(ProcessSet processes) {
        return processes.isEmpty();
    }

    synchronized void kill(ProcessSet processes) {
        processes.kill();
    }

    /** Ends every process of the job, and returns whether there were any. */
    public boolean stopAll() {
        return stop(family);
    }

    /** Asks processes to end, gives them time to save, and then kills them. It returns as soon as they are gone. */
    boolean stop(ProcessSet processes) {
        boolean any = !isEmpty(processes);
        if (any) {
            synchronized (this) {
                draining = true;
                processes.terminate();
            }
            if (!awaitEmpty(processes, GRACE_MILLIS)) {
                session.log().line("killing what has not ended after " + GRACE_MILLIS / 1000 + " s");
                kill(processes);
                awaitEmpty(processes, KILL_MILLIS);
            }
        }
        synchronized (this) {
            draining = false;
            count();
        }
        return any;
    }

    private boolean awaitEmpty(ProcessSet processes, long millis) {
        long began = System.nanoTime();
        while (true) {
            long seen = control.changes();
            long waited = (System.nanoTime() - began) / 1_000_000;
            if (isEmpty(processes)) {
                return true;
            } else if (waited >= millis) {
                return false;
            }
            control.awaitChange(seen, Math.min(50, 1 + waited / 8));
        }
    }

    @Override
    public void close() {
        stopAll();
        stopTicking.run();
        synchronized (this) {
            family.close();
        }
    }
}
