package dev.baton.tool.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Compares two files as lines in any order, without holding them. Each line's hash is added to one of many sums, and
 * files with the same lines have the same sums. If one differs, a second reading looks only at the lines behind it.
 */
final class LineSets {
    private static final int SUM_BITS = 16;
    private static final int SHOWN = 80;

    /** Fresh for each comparison, so that nobody can prepare lines whose hashes cancel. */
    private final long seed = new SplittableRandom().nextLong();

    private final long multiplier = new SplittableRandom().nextLong() | 1;
    private final byte[] block = new byte[Contents.BLOCK];
    /** The start of the line that is being read. */
    private final byte[] start = new byte[SHOWN];

    @FunctionalInterface
    private interface Visitor {
        void line(long hash, long number, long length);
    }

    /** Where a line was first seen, and how often each file has it. */
    private static final class Tally {
        final String text;
        final long[] counts = new long[2];
        final long[] numbers = new long[2];

        Tally(String text) {
            this.text = text;
        }
    }

    private LineSets() {}

    static Optional<String> difference(Contents first, Contents second) throws IOException {
        return new LineSets().compare(first, second);
    }

    private Optional<String> compare(Contents first, Contents second) throws IOException {
        long[][] sums = new long[2][1 << SUM_BITS];
        long lines = read(first, (hash, number, length) -> sums[0][sumOf(hash)] += hash);
        long otherLines = read(second, (hash, number, length) -> sums[1][sumOf(hash)] += hash);
        int differing = Arrays.mismatch(sums[0], sums[1]);
        if (differing < 0) {
            return Optional.empty();
        }
        Map<Long, Tally> tallies = new HashMap<>();
        read(first, tally(tallies, differing, 0));
        read(second, tally(tallies, differing, 1));
        Tally found = tallies.values().stream()
                .filter(tally -> tally.counts[0] != tally.counts[1])
                .min(Comparator.comparingLong(tally -> Math.max(tally.numbers[0], tally.numbers[1])))
                .orElseThrow(() -> new IOException("a file changed while it was compared"));
        int side = found.counts[0] > found.counts[1] ? 0 : 1;
        return Optional.of("line " + found.numbers[side] + " of the " + (side == 0 ? "first" : "second") + ", "
                + Comparison.quoted(found.text)
                + (found.counts[1 - side] == 0
                        ? ", is not in the other"
                        : ", is there " + found.counts[side] + " times, against " + found.counts[1 - side])
                + "; they have " + lines + " and " + otherLines + " lines");
    }

    private Visitor tally(Map<Long, Tally> tallies, int sum, int side) {
        return (hash, number, length) -> {
            if (sumOf(hash) == sum) {
                Tally tally = tallies.computeIfAbsent(
                        hash, unused -> new Tally(new String(start, 0, (int) Math.min(length, SHOWN), ISO_8859_1)));
                if (tally.counts[side]++ == 0) {
                    tally.numbers[side] = number;
                }
            }
        };
    }

    private static int sumOf(long hash) {
        return (int) (hash >>> (Long.SIZE - SUM_BITS));
    }

    /** Visits each line, without its LF or CRLF, and returns their number. */
    private long read(Contents contents, Visitor visitor) throws IOException {
        long lines = 0;
        long length = 0;
        long hash = seed;
        long hashBefore = seed;
        byte last = 0;
        try (InputStream stream = contents.open()) {
            for (int count = stream.read(block); count >= 0; count = stream.read(block)) {
                for (int i = 0; i < count; i++) {
                    byte next = block[i];
                    if (next == '\n') {
                        boolean crlf = last == '\r';
                        visitor.line(finish(crlf ? hashBefore : hash), ++lines, crlf ? length - 1 : length);
                        hash = seed;
                        length = 0;
                    } else {
                        if (length < SHOWN) {
                            start[(int) length] = next;
                        }
                        length++;
                        hashBefore = hash;
                        hash = mix(hash ^ (next & 0xff));
                    }
                    last = next;
                }
            }
        }
        if (length > 0) {
            visitor.line(finish(hash), ++lines, length);
        }
        return lines;
    }

    private long mix(long value) {
        long product = value * multiplier;
        return product ^ (product >>> 32);
    }

    /** Spreads the last bytes over all the bits, so that lines which trade their last bytes change the sums. */
    private long finish(long hash) {
        return mix(mix(mix(hash) + seed));
    }
}
