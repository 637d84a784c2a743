package dev.baton.engine.client;

import dev.baton.rules.FaultRule.Blame;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the head of a JVM's crash report says. The rest of a report holds memory and variables, and is never logged. */
record Crash(Blame blame, String cause) {
    static Crash of(String report) {
        Matcher shortage = Pattern.compile("insufficient memory.*\\R# *(.*)").matcher(report);
        if (shortage.find()) {
            return new Crash(Blame.COMPUTER, shortage.group(1).strip());
        }
        Matcher signal = Pattern.compile("(?m)^#  (SIG\\w+|EXCEPTION_\\w+|Internal Error)")
                .matcher(report);
        Matcher frame = Pattern.compile("Problematic frame:\\R# \\w +(.*)").matcher(report);
        return new Crash(
                Blame.EITHER,
                (signal.find() ? signal.group(1) : "a fatal error")
                        + (frame.find() ? " in " + frame.group(1).strip() : ""));
    }
}
