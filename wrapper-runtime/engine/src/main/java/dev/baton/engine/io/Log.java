package dev.baton.engine.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.os.Platform;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The job's log. Projects show it in public, so it never holds a secret, and no text can forge a line of it. */
public final class Log {
    private static final int MAX_LINE = 8000;
    private static final int MIN_SECRET = 8;

    private static final int MAX_WARNINGS = 50;

    private final Consumer<String> sink;
    private final AtomicLong warnings = new AtomicLong();
    private volatile List<String> secrets = List.of();

    /** A log that hands each entry, without a time, to the sink. */
    public Log(Consumer<String> sink) {
        this.sink = sink;
    }

    /** A log that adds the time in UTC, and appends to the file if there is one and to standard error. */
    public static Log standard(Optional<Path> file) {
        OutputStream errors = new FileOutputStream(FileDescriptor.err);
        return new Log(entry -> {
            LocalDateTime now = LocalDateTime.ofEpochSecond(System.currentTimeMillis() / 1000, 0, ZoneOffset.UTC);
            String time = now.toLocalTime() + (now.getSecond() == 0 ? ":00" : "");
            byte[] line = (now.toLocalDate() + " " + time + " baton: " + entry + "\n").getBytes(UTF_8);
            try {
                if (file.isPresent()) {
                    try (OutputStream stream = new FileOutputStream(file.get().toFile(), true)) {
                        stream.write(line);
                    }
                }
                if (file.isEmpty() || !Platform.current().errorsGoTo(file.get())) {
                    errors.write(line);
                }
            } catch (IOException ignored) {
                // A full disk or a closed terminal must not fail the job, and there is nowhere left to say so.
            }
        });
    }

    /** Keeps these out of every later entry. Very short ones would match ordinary words, and are skipped. */
    public void hide(List<String> values) {
        List<String> hidden = new ArrayList<>(secrets);
        for (String value : values) {
            if (value.length() >= MIN_SECRET && !hidden.contains(value)) {
                hidden.add(value);
            }
        }
        secrets = hidden;
    }

    /** Writes one entry. Its further lines are indented, and control characters are shown as {@code ?}. */
    public void line(String text) {
        String safe = withoutSecrets(text).stripTrailing();
        StringBuilder entry = new StringBuilder();
        for (int i = 0; i < Math.min(safe.length(), MAX_LINE); i++) {
            char c = safe.charAt(i);
            if (c == '\n') {
                entry.append("\n    ");
            } else if (c != '\r') {
                entry.append(c != '\t' && Character.isISOControl(c) ? '?' : c);
            }
        }
        if (safe.length() > MAX_LINE) {
            entry.append(" [and ").append(safe.length() - MAX_LINE).append(" more characters]");
        }
        sink.accept(entry.toString());
    }

    /** Writes an entry that the job could do without. Only the end of a log reaches the project, so their number is limited. */
    public void warning(String text) {
        long count = warnings.incrementAndGet();
        if (count <= MAX_WARNINGS) {
            line(text);
        } else if (count == MAX_WARNINGS + 1) {
            line("further warnings are left out");
        }
    }

    public String withoutSecrets(String text) {
        String safe = text;
        for (String secret : secrets) {
            safe = safe.replace(secret, "[hidden]");
        }
        return safe;
    }
}
