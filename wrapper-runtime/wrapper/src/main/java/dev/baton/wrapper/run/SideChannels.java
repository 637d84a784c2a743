package dev.baton.wrapper.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.Client;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.ClientConnection;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Mailbox;
import dev.baton.engine.client.Slot;
import dev.baton.engine.client.Timers;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.engine.xml.XmlText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The stock wrapper's optional chores, done once a second: run-time trickles, graphics status and sporadic files. */
final class SideChannels {
    private final Slot slot;
    private final Log log;
    private final Clock clock;
    private final Control control;
    private final Accounts accounts;
    private final Mailbox mailbox;
    private final ClientConnection client;
    private final WrapperOptions options;
    private final boolean graphics;
    private long last;
    private double lastTrickle;
    private Client.Sporadic allowed = Client.Sporadic.NONE;
    private boolean warned;

    SideChannels(
            Slot slot,
            Log log,
            Clock clock,
            Control control,
            Accounts accounts,
            Mailbox mailbox,
            ClientConnection client,
            WrapperOptions options,
            boolean graphics) {
        this.slot = slot;
        this.log = log;
        this.clock = clock;
        this.control = control;
        this.accounts = accounts;
        this.mailbox = mailbox;
        this.client = client;
        this.options = options;
        this.graphics = graphics;
        last = clock.nanos();
    }

    void start(Timers timers) throws IOException {
        for (String name : options.sporadic() ? List.of("ac", "ca") : List.<String>of()) {
            Files.write(slot.file(name), new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        if (graphics || options.sporadic() || options.trickleSeconds() > 0) {
            timers.onTick(this::tick);
        }
    }

    private void tick() {
        if (clock.nanos() - last < 1_000_000_000) {
            return;
        }
        last = clock.nanos();
        try {
            double elapsed = accounts.elapsed();
            if (options.trickleSeconds() > 0 && elapsed - lastTrickle >= options.trickleSeconds()) {
                lastTrickle = elapsed;
                mailbox.trickleUp("cpu_time", "<cpu_time>" + Text.fixed(elapsed, 6) + "</cpu_time>");
            }
            if (graphics) {
                writeGraphicsStatus();
            }
            if (options.sporadic()) {
                exchangeSporadic();
            }
        } catch (IOException | BatonException e) {
            if (!warned) {
                log.line("a status file or trickle could not be written: " + e.getMessage());
            }
            warned = true;
        }
    }

    private void writeGraphicsStatus() throws IOException {
        Client.Status status = client.status();
        Control.Stop stop = control.stop().orElse(null);
        String text = "<graphics_status>\n"
                + number("updated_time", clock.epochMillis() / 1000.0)
                + number("cpu_time", accounts.cpu())
                + number("elapsed_time", accounts.elapsed())
                + number("fraction_done", accounts.fraction())
                + "<boinc_status>\n"
                + flag("no_heartbeat", stop == Control.Stop.CLIENT_GONE)
                + flag("suspended", status.suspended())
                + flag("quit_request", stop == Control.Stop.QUIT || stop == Control.Stop.SIGNAL)
                + flag("abort_request", stop == Control.Stop.ABORT)
                + flag("network_suspended", status.networkSuspended())
                + "</boinc_status>\n</graphics_status>\n";
        Durable.publish(slot.file("graphics_status.xml"), text.getBytes(UTF_8));
    }

    /** The task may keep these files open, so they are written in place. */
    private void exchangeSporadic() throws IOException {
        Client.Sporadic said = client.status().sporadic();
        Client.Sporadic now = said == Client.Sporadic.NONE ? Client.Sporadic.DONT_COMPUTE : said;
        if (now != allowed) {
            int code = List.of(Client.Sporadic.values()).indexOf(now);
            Files.write(
                    slot.file("ca"),
                    (code + "\n").getBytes(UTF_8),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            allowed = now;
        }
        try (InputStream stream = Files.newInputStream(slot.file("ac"))) {
            String wish = new String(stream.readNBytes(32), UTF_8).strip();
            if (wish.startsWith("0") || wish.startsWith("1") || wish.startsWith("2")) {
                accounts.extra("sporadic_ac", wish.charAt(0));
            }
        }
    }

    private static String number(String tag, double value) {
        return XmlText.element(tag, Text.fixed(value, 6));
    }

    private static String flag(String tag, boolean value) {
        return XmlText.element(tag, value ? 1 : 0);
    }
}
