package dev.baton.engine.client;

import dev.baton.InitData;
import dev.baton.engine.client.SharedMemory.Channel;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The exchange with the client, as a step that is given the time and never waits. */
final class Protocol {
    private static final long SECOND = 1_000_000_000;
    private static final long HEARTBEAT_LIMIT = 30 * SECOND;

    private final SharedMemory memory;
    private final Control control;
    private final Accounts accounts;
    private final Mailbox mailbox;
    private final Optional<BooleanSupplier> clientAlive;
    private final Runnable reread;
    private final double firstFraction;
    private final double lastFraction;
    private volatile String heartbeat = "";
    private long silence;
    private long sinceSecond = SECOND;
    private boolean statusDue;

    Protocol(
            SharedMemory memory,
            Control control,
            Accounts accounts,
            Mailbox mailbox,
            InitData data,
            Optional<BooleanSupplier> clientAlive,
            Runnable reread) {
        this.memory = memory;
        this.control = control;
        this.accounts = accounts;
        this.mailbox = mailbox;
        this.clientAlive = clientAlive;
        this.reread = reread;
        firstFraction = data.number("fraction_done_start", 0);
        double end = data.number("fraction_done_end", 1);
        lastFraction = end > firstFraction ? end : 1;
    }

    /** Does what is due, this many nanoseconds after the last step. */
    void step(long nanos) throws IOException {
        obey();
        sinceSecond += nanos;
        if (sinceSecond >= SECOND) {
            sinceSecond = 0;
            statusDue = true;
            listen();
        }
        if ((statusDue || accounts.changed()) && !memory.unread(Channel.STATUS)) {
            statusDue = false;
            sendStatus();
        }
        if (mailbox.hasMail()) {
            mailbox.send(memory);
        }
    }

    /** Acts on the client's request, if there is one. */
    void obey() {
        String request = memory.take(Channel.CONTROL);
        if (request.contains("<suspend/>") || request.contains("<resume/>")) {
            control.suspend(!request.contains("<resume/>"));
        }
        if (request.contains("<quit/>")) {
            control.requestStop(Control.Stop.QUIT);
        }
        if (request.contains("<abort/>")) {
            control.requestStop(Control.Stop.ABORT);
        }
        if (request.contains("<reread_app_info/>")) {
            reread.run();
        }
    }

    /** Counts silence in rounds and not by the clock, so that a computer's sleep is not mistaken for it. */
    private void listen() {
        String beat = memory.take(Channel.HEARTBEAT);
        silence = beat.isEmpty() ? silence + SECOND : 0;
        if (!beat.isEmpty()) {
            heartbeat = beat;
        }
        // The files in the slot are what counts. The message only has to be taken, so that the client's queue moves.
        memory.take(Channel.TRICKLE_DOWN);
        if (clientAlive.isPresent() ? !clientAlive.get().getAsBoolean() : silence > HEARTBEAT_LIMIT) {
            control.requestStop(Control.Stop.CLIENT_GONE);
        }
    }

    /** The client reads the channel once more after the exit, so a last status need not wait for it to be free. */
    void sendStatus() {
        memory.overwrite(Channel.STATUS, accounts.message(firstFraction, lastFraction));
    }

    String heartbeat() {
        return heartbeat;
    }
}
