package dev.baton.wrapper.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A task's progress file, whose last number counts. */
final class ProgressFile {
    private static final int TAIL = 1024;
    private static final Pattern NUMBER =
            Pattern.compile("\\s*\\+?(\\d+[.,]?\\d*|[.,]\\d+)(?:[eEdD]([-+]?\\d+))?( ?%)?(.*)");

    private final Path file;
    private final Platform platform;
    private Optional<String> settled = Optional.empty();
    private Optional<String> seen = Optional.empty();
    private OptionalDouble fraction = OptionalDouble.empty();

    ProgressFile(Path file, Platform platform) {
        this.file = file;
        this.platform = platform;
    }

    Path path() {
        return file;
    }

    /** The most that the file has said to this reader; empty until it has held a number. */
    OptionalDouble read() throws IOException {
        Optional<String> stamp = platform.stampOf(file);
        if (stamp.isPresent() && !stamp.equals(settled)) {
            boolean unchanged = stamp.equals(seen);
            OptionalDouble said = parse(tail(), unchanged);
            if (said.isPresent() && said.getAsDouble() >= fraction.orElse(0)) {
                fraction = said;
            }
            settled = unchanged ? stamp : settled;
            seen = stamp;
        }
        return fraction;
    }

    private String tail() throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            long start = Math.max(0, channel.size() - TAIL);
            ByteBuffer bytes = ByteBuffer.allocate(TAIL);
            String text =
                    new String(bytes.array(), 0, Math.max(0, channel.read(bytes, start)), UTF_8).replace('\r', '\n');
            return start == 0 ? text.replace("\uFEFF", "") : text.substring(text.indexOf('\n') + 1);
        } catch (NoSuchFileException beingReplaced) {
            return "";
        }
    }

    /**
     * The number that starts the last line to have one, from 0 to 1.
     *
     * @param whole whether the file has stopped changing; until then an unfinished "5" may be the start of "5e-1"
     */
    static OptionalDouble parse(String text, boolean whole) {
        String[] lines = text.split("\n", -1);
        for (int i = lines.length - 1; i >= 0; i--) {
            Matcher number = NUMBER.matcher(lines[i]);
            if (number.matches()) {
                String exponent = number.group(2) == null ? "" : "e" + number.group(2);
                double value = Double.parseDouble(number.group(1).replace(',', '.') + exponent)
                        / (number.group(3) == null ? 1 : 100);
                if (value < 1 || whole || i < lines.length - 1) {
                    return OptionalDouble.of(Math.min(1, value));
                }
            }
        }
        return OptionalDouble.empty();
    }
}
