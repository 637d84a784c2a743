package dev.baton.tool.commands;

import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;

/** Progress and time left, below the log. Off a terminal it prints a line at each tenth. */
final class ProgressBar {
    private static final int WIDTH = 30;

    private final boolean terminal = Platform.current().errorsGoToTerminal();
    private String shown = "";
    private int tenths;
    private double firstFraction;
    private double firstSeconds;
    private double lastFraction;

    synchronized void print(String line) {
        clear();
        System.err.println(line);
    }

    synchronized void update(double fraction, double seconds) {
        // The rate counts from this start's first progress, as earlier work took none of its time.
        if (firstFraction == 0 || fraction < lastFraction) {
            firstFraction = fraction;
            firstSeconds = seconds;
        }
        lastFraction = fraction;
        int filled = (int) (WIDTH * fraction);
        String bar = "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + Text.fixed(100 * fraction, 1) + "%";
        if (fraction > firstFraction) {
            bar += ", " + time(Math.round((1 - fraction) * (seconds - firstSeconds) / (fraction - firstFraction)))
                    + " left";
        }
        if (terminal && !bar.equals(shown)) {
            System.err.print("\r" + bar + " ".repeat(Math.max(0, shown.length() - bar.length())));
            shown = bar;
        } else if (!terminal && (int) (10 * fraction) != tenths) {
            tenths = (int) (10 * fraction);
            System.err.println(bar);
        }
    }

    synchronized void clear() {
        System.err.print(shown.isEmpty() ? "" : "\r" + " ".repeat(shown.length()) + "\r");
        shown = "";
    }

    static String time(long seconds) {
        return seconds < 60
                ? seconds + " s"
                : seconds < 3600
                        ? seconds / 60 + " min " + seconds % 60 + " s"
                        : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
    }
}
