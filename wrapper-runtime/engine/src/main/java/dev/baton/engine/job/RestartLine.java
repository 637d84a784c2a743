package dev.baton.engine.job;

import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.io.Text;

/** The log's one line about what a start does with its saved work. */
final class RestartLine {
    private RestartLine() {}

    /** How a line begins: the occasion, the two devices and the reason. */
    static String move(String occasion, RestartRule.Saved from, RestartRule.Saved to, String reason) {
        return occasion + ": " + device(from) + " -> " + device(to) + ": " + reason + "; ";
    }

    static String device(RestartRule.Saved start) {
        return start.device().map(Fingerprint::toString).orElse("the CPU");
    }

    static String place(Checkpoint.Label label) {
        return label.step() > 0 ? "step " + label.step() : Text.fixed(100 * label.progress(), 1) + "%";
    }

    /** An amount of saved work and what became of it, such as "12 steps lost". */
    static String work(long steps, double fraction, String fate) {
        if (steps <= 0 && fraction <= 0) {
            return "no saved work lost";
        }
        return (steps > 0 ? steps + " steps " : Text.fixed(100 * fraction, 1) + "% of the work ") + fate;
    }
}
