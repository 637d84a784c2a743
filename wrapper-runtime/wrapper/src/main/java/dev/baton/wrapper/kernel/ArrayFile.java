package dev.baton.wrapper.kernel;

import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A buffer's file: raw little-endian elements, after NumPy's header if the name ends in {@code .npy}. */
public final class ArrayFile {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int MAX_HEADER = 1 << 16;

    private final Buffer buffer;
    private final Path file;
    private final long start;

    private ArrayFile(Buffer buffer, Path file, long start) {
        this.buffer = buffer;
        this.file = file;
        this.start = start;
    }

    /** Checks that the file holds exactly the buffer's elements. */
    public static ArrayFile check(Buffer buffer, Path file) {
        try (InputStream stream = Files.newInputStream(file)) {
            long start = isNumPy(buffer.input()) ? skipHeader(buffer, stream) : 0;
            long size = Files.size(file) - start;
            long wanted = buffer.count() * buffer.type().bytes();
            if (size != wanted) {
                throw problem(
                        buffer,
                        "has " + size + " bytes of data, but " + buffer.count() + " of " + buffer.typeName() + " need "
                                + wanted);
            }
            return new ArrayFile(buffer, file, start);
        } catch (IOException e) {
            throw problem(buffer, "cannot be read: " + e);
        }
    }

    void readInto(DeviceArray<?> array) {
        try (InputStream stream = Files.newInputStream(file)) {
            stream.skipNBytes(start);
            array.readFrom(stream);
        } catch (IOException e) {
            throw problem(buffer, "cannot be read: " + e);
        }
    }

    /** What goes before the elements in the buffer's output. */
    static byte[] header(Buffer buffer) {
        if (!isNumPy(buffer.output())) {
            return new byte[0];
        }
        String fields = "{'descr': '" + (buffer.type().bytes() == 1 ? "|" : "<") + code(buffer)
                + "', 'fortran_order': False, 'shape': (" + buffer.count() + ",), }";
        String padded = fields + " ".repeat(63 - (10 + fields.length()) % 64) + "\n";
        return (MAGIC + "\1\0" + (char) padded.length() + "\0" + padded).getBytes(StandardCharsets.ISO_8859_1);
    }

    private static long skipHeader(Buffer buffer, InputStream stream) throws IOException {
        byte[] lead = stream.readNBytes(8);
        if (lead.length < 8 || !new String(lead, StandardCharsets.ISO_8859_1).startsWith(MAGIC)) {
            throw problem(buffer, "is not in NumPy's format");
        }
        int width = lead[6] == 1 ? 2 : 4;
        int length = ByteBuffer.wrap(Arrays.copyOf(stream.readNBytes(width), 4))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        String fields =
                new String(stream.readNBytes(Math.max(0, Math.min(length, MAX_HEADER))), StandardCharsets.ISO_8859_1);
        Matcher type = Pattern.compile("'descr': *'(.)([^']*)'").matcher(fields);
        if (!type.find()) {
            throw problem(buffer, "does not hold plain numbers");
        } else if (type.group(1).equals(">") || !type.group(2).equals(code(buffer))) {
            throw problem(
                    buffer,
                    "holds NumPy's " + type.group(1) + type.group(2) + ", but " + buffer.typeName() + " needs <"
                            + code(buffer));
        } else if (fields.contains("'fortran_order': True")) {
            throw problem(buffer, "is in Fortran order: save numpy.ascontiguousarray(a)");
        }
        return 8L + width + length;
    }

    private static String code(Buffer buffer) {
        boolean real = buffer.type() == ElementType.FLOAT || buffer.type() == ElementType.DOUBLE;
        return (real ? "f" : buffer.typeName().startsWith("u") ? "u" : "i")
                + buffer.type().bytes();
    }

    private static boolean isNumPy(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".npy");
    }

    private static BatonException problem(Buffer buffer, String cause) {
        return new BatonException("job.xml, line " + buffer.line() + ": " + buffer.input()
                + ", the input of the buffer " + buffer.name() + ", " + cause);
    }
}
