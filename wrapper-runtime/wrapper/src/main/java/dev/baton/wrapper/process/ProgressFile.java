package dev.baton.wrapper.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A task's progress file, whose last number counts. */
final class ProgressFile {
    private static final int TAIL = 1024;
    private static final Pattern NUMBER =
            Pattern.compile("\\s*\\+?(\\d+[.,]?\\d*|[.,]\\d+)(?:[eEdD]([-+]?\\d+))?( ?%)?(.*)");

    private final Path file;
    private String settled = "";
    private String seen = "";
    private double fraction;

    ProgressFile(Path file) {
        this.file = file;
    }

    /** The most that the file has said so far. */
    double read() {
        String stamp = Platform.current().stamp(file);
        if (!stamp.equals(settled)) {
            boolean unchanged = stamp.equals(seen);
            fraction = Math.max(fraction, parse(tail(), unchanged));
            settled = unchanged ? stamp : settled;
            seen = stamp;
        }
        return fraction;
    }

    private String tail() {
        try (FileChannel channel = FileChannel.open(file)) {
            long start = Math.max(0, channel.size() - TAIL);
            ByteBuffer bytes = ByteBuffer.allocate(TAIL);
            String text =
                    new String(bytes.array(), 0, Math.max(0, channel.read(bytes, start)), UTF_8).replace('\r', '\n');
            return start == 0 ? text.replace("\uFEFF", "") : text.substring(text.indexOf('\n') + 1);
        } catch (IOException e) {
            return "";
        }
    }

    /**
     * The number that starts the last line to have one, from 0 to 1.
     *
     * @param whole whether the file has stopped changing; until then an unfinished "5" may be the start of "5e-1"
     */
    static double parse(String text, boolean whole) {
        String[] lines = text.split("\n", -1);
        for (int i = lines.length - 1; i >= 0; i--) {
            Matcher number = NUMBER.matcher(lines[i]);
            if (number.matches()) {
                String exponent = number.group(2) == null ? "" : "e" + number.group(2);
                double value = Double.parseDouble(number.group(1).replace(',', '.') + exponent)
                        / (number.group(3) == null ? 1 : 100);
                if (value < 1 || whole || i < lines.length - 1) {
                    return Math.min(1, value);
                }
            }
        }
        return 0;
    }
}
