package dev.baton.wrapper.kernel;

import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.NumberType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A buffer's file: raw little-endian elements, or NumPy's format if the name ends in {@code .npy}. On the device an
 * array is always in C order. A file that is wrong gives a {@link BatonException}, and one that cannot be read an
 * {@link UncheckedIOException}.
 */
final class ArrayFile {
    private static final int TILE_BYTES = 8 << 20;
    private static final int PIECE_BYTES = 1 << 20;

    private final Buffer buffer;
    private final Path file;
    private final NumPyHeader layout;

    private ArrayFile(Buffer buffer, Path file, NumPyHeader layout) {
        this.buffer = buffer;
        this.file = file;
        this.layout = layout;
    }

    /**
     * Checks that the file holds whole elements of the buffer's type.
     *
     * @param count how many there must be, if the buffer says
     */
    static ArrayFile check(Buffer buffer, Path file, OptionalLong count) {
        try {
            if (!Disk.isRegularFile(file)) {
                throw problem(buffer, Disk.exists(file) ? "is not a file" : "is missing");
            }
            boolean numPy = isNumPy(buffer.input());
            int bytes = buffer.type().element().bytes();
            NumPyHeader layout = numPy
                    ? readHeader(buffer, file, count)
                    : plainLayout(buffer, List.of(count.orElse(Files.size(file) / bytes)));
            long size = Files.size(file) - layout.length();
            BigInteger elements = elements(layout);
            BigInteger wanted = elements.multiply(BigInteger.valueOf(bytes));
            int surplus = BigInteger.valueOf(size).compareTo(wanted);
            if (!numPy && count.isEmpty() && surplus != 0) {
                throw problem(buffer, "has " + size + " bytes, which is not a whole number of " + buffer.type());
            } else if (elements.signum() == 0) {
                throw problem(buffer, "is empty");
            } else if (surplus < 0 || (surplus > 0 && !numPy)) {
                // NumPy ignores what follows the array.
                throw problem(
                        buffer,
                        "has " + size + " bytes of data, but " + elements + " of " + buffer.type() + " need " + wanted);
            }
            return new ArrayFile(buffer, file, layout);
        } catch (IOException e) {
            throw unreadable(buffer, e);
        }
    }

    /** How many of the buffer's elements it has. */
    long count() {
        return elements(layout).longValueExact();
    }

    /** A raw file has one dimension. */
    List<Long> shape() {
        return layout.shape();
    }

    /** Checks that the buffer may have this shape, which has as many elements. A flat array can take any. */
    void checkShape(List<Long> wanted) {
        if (parts(layout) > 1) {
            throw problem(buffer, "holds complex numbers, so the buffer has the file's shape and cannot be given one");
        } else if (shape().size() > 1 && !shape().equals(wanted)) {
            throw problem(buffer, "has the shape " + NumPyHeader.tuple(shape()) + ", not " + NumPyHeader.tuple(wanted));
        }
    }

    private static BigInteger elements(NumPyHeader header) {
        BigInteger count = BigInteger.valueOf(parts(header));
        for (long size : header.shape()) {
            count = count.multiply(BigInteger.valueOf(size));
        }
        return count;
    }

    private static NumPyHeader plainLayout(Buffer buffer, List<Long> shape) {
        return new NumPyHeader(code(buffer), false, false, shape, 0);
    }

    private static NumPyHeader readHeader(Buffer buffer, Path file, OptionalLong count) throws IOException {
        NumPyHeader header;
        try (InputStream stream = Files.newInputStream(file)) {
            header = NumPyHeader.read(stream);
        } catch (ParseException e) {
            throw problem(buffer, String.valueOf(e.getMessage()));
        }
        // No buffer has these types, so each goes into the one that a kernel would take it as.
        boolean fits =
                switch (header.type()) {
                    case "b1" -> buffer.type().element().bytes() == 1;
                    case "f2" -> buffer.type().element().bytes() == 2;
                    case "c8" -> buffer.type() == NumberType.FLOAT;
                    case "c16" -> buffer.type() == NumberType.DOUBLE;
                    default -> header.type().equals(code(buffer));
                };
        if (!fits) {
            throw problem(
                    buffer,
                    "holds NumPy's " + (header.bigEndian() ? ">" : "<") + header.type() + ", but " + buffer.type()
                            + " needs <" + code(buffer));
        }
        if (count.isPresent() && !elements(header).equals(BigInteger.valueOf(count.getAsLong()))) {
            throw problem(
                    buffer,
                    "has the shape " + NumPyHeader.tuple(header.shape()) + ", which makes " + elements(header) + " of "
                            + buffer.type() + ", but the count is " + count.getAsLong());
        }
        return header;
    }

    /** How many of the buffer's elements make one of the file's: two for a complex number. */
    private static int parts(NumPyHeader header) {
        return header.type().startsWith("c") ? 2 : 1;
    }

    <A> void readInto(DeviceArray<A> array) {
        ElementType<A> type = array.type();
        int width = parts(layout) * type.bytes();
        FortranOrder.Sink sink = (index, bytes) -> {
            A elements = type.newArray(bytes.remaining() / type.bytes());
            type.decode(layout.bigEndian() ? swapBytes(bytes, type.bytes()) : bytes, elements, 0);
            array.write(index * parts(layout), elements);
        };
        try (FileChannel channel = FileChannel.open(file)) {
            if (layout.fortranOrder() && layout.shape().size() > 1) {
                new FortranOrder(layout.shape(), width, TILE_BYTES / width).read(channel, layout.length(), sink);
            } else if (layout.bigEndian()) {
                long total = count() * type.bytes();
                for (long done = 0; done < total; done += PIECE_BYTES) {
                    ByteBuffer piece = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, total - done));
                    sink.take(done / width, Durable.read(channel, layout.length() + done, piece));
                }
            } else {
                array.readFrom(Channels.newInputStream(channel.position(layout.length())));
            }
        } catch (IOException e) {
            throw unreadable(buffer, e);
        }
    }

    private static ByteBuffer swapBytes(ByteBuffer numbers, int size) {
        byte[] bytes = numbers.array();
        for (int start = numbers.arrayOffset(), end = start + numbers.limit(); start < end; start += size) {
            for (int low = start, high = start + size - 1; low < high; low++, high--) {
                byte first = bytes[low];
                bytes[low] = bytes[high];
                bytes[high] = first;
            }
        }
        return numbers;
    }

    /** What goes before the elements in the buffer's output, which has the type of its input. */
    static byte[] header(Buffer buffer, List<Long> shape, Optional<ArrayFile> input) {
        if (!isNumPy(buffer.output())) {
            return new byte[0];
        }
        String type = input.isPresent() ? input.get().layout.type() : code(buffer);
        // A kernel may leave any byte in what began as booleans.
        return NumPyHeader.encode(type.equals("b1") ? code(buffer) : type, shape);
    }

    private static String code(Buffer buffer) {
        NumberType type = buffer.type();
        return (type.isReal() ? "f" : type.isUnsigned() ? "u" : "i")
                + type.element().bytes();
    }

    private static boolean isNumPy(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".npy");
    }

    private static UncheckedIOException unreadable(Buffer buffer, IOException problem) {
        return new UncheckedIOException(buffer.input() + " cannot be read", problem);
    }

    private static BatonException problem(Buffer buffer, String cause) {
        return KernelSpec.error(
                buffer.line(), buffer.input() + ", the input of the buffer " + buffer.name() + ", " + cause);
    }
}
