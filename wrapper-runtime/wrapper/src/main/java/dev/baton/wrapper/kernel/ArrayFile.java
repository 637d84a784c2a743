package dev.baton.wrapper.kernel;

import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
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

/**
 * A buffer's file: raw little-endian elements, or NumPy's format if the name ends in {@code .npy}. On the device an
 * array is always in C order. A file that is wrong gives a {@link BatonException}, and one that cannot be read an
 * {@link UncheckedIOException}.
 */
public final class ArrayFile {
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

    /** Checks that the file holds exactly the buffer's elements. */
    public static ArrayFile check(Buffer buffer, Path file) {
        try {
            if (!Disk.isRegularFile(file)) {
                throw problem(buffer, Disk.exists(file) ? "is not a file" : "is missing");
            }
            boolean numPy = isNumPy(buffer.input());
            NumPyHeader layout = numPy ? readHeader(buffer, file) : plainLayout(buffer);
            long size = Files.size(file) - layout.length();
            long wanted = buffer.count() * buffer.type().bytes();
            // NumPy ignores what follows the array.
            if (numPy ? size < wanted : size != wanted) {
                throw problem(
                        buffer,
                        "has " + size + " bytes of data, but " + buffer.count() + " of " + buffer.typeName() + " need "
                                + wanted);
            }
            return new ArrayFile(buffer, file, layout);
        } catch (IOException e) {
            throw unreadable(buffer, e);
        }
    }

    private static NumPyHeader plainLayout(Buffer buffer) {
        return new NumPyHeader(code(buffer), false, false, List.of(buffer.count()), 0);
    }

    private static NumPyHeader readHeader(Buffer buffer, Path file) throws IOException {
        NumPyHeader header;
        try (InputStream stream = Files.newInputStream(file)) {
            header = NumPyHeader.read(stream);
        } catch (ParseException e) {
            throw problem(buffer, String.valueOf(e.getMessage()));
        }
        // No buffer has these types, so each goes into the one that a kernel would take it as.
        boolean fits =
                switch (header.type()) {
                    case "b1" -> buffer.type().bytes() == 1;
                    case "f2" -> buffer.type().bytes() == 2;
                    case "c8" -> buffer.type() == ElementType.FLOAT;
                    case "c16" -> buffer.type() == ElementType.DOUBLE;
                    default -> header.type().equals(code(buffer));
                };
        if (!fits) {
            throw problem(
                    buffer,
                    "holds NumPy's " + (header.bigEndian() ? ">" : "<") + header.type() + ", but " + buffer.typeName()
                            + " needs <" + code(buffer));
        }
        BigInteger count = BigInteger.valueOf(parts(header));
        for (long size : header.shape()) {
            count = count.multiply(BigInteger.valueOf(size));
        }
        if (!count.equals(BigInteger.valueOf(buffer.count()))) {
            throw problem(
                    buffer,
                    "has the shape " + NumPyHeader.tuple(header.shape()) + ", which makes " + count + " of "
                            + buffer.typeName() + ", but the count is " + buffer.count());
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
                long total = buffer.count() * type.bytes();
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

    /** What goes before the elements in the buffer's output, which has the shape and the type of its input. */
    static byte[] header(Buffer buffer, Optional<ArrayFile> input) {
        if (!isNumPy(buffer.output())) {
            return new byte[0];
        }
        NumPyHeader like = input.isPresent() ? input.get().layout : plainLayout(buffer);
        // A kernel may leave any byte in what began as booleans.
        return NumPyHeader.encode(like.type().equals("b1") ? code(buffer) : like.type(), like.shape());
    }

    private static String code(Buffer buffer) {
        boolean real = buffer.type() == ElementType.FLOAT || buffer.type() == ElementType.DOUBLE;
        return (real ? "f" : buffer.typeName().startsWith("u") ? "u" : "i")
                + buffer.type().bytes();
    }

    private static boolean isNumPy(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".npy");
    }

    private static UncheckedIOException unreadable(Buffer buffer, IOException problem) {
        return new UncheckedIOException(buffer.input() + " cannot be read", problem);
    }

    private static BatonException problem(Buffer buffer, String cause) {
        return new BatonException("job.xml, line " + buffer.line() + ": " + buffer.input()
                + ", the input of the buffer " + buffer.name() + ", " + cause);
    }
}
