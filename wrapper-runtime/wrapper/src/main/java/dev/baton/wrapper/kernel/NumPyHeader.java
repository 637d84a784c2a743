package dev.baton.wrapper.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The start of a {@code .npy} file, in version 1, 2 or 3 of NumPy's format.
 *
 * @param type the kind of number and its size in bytes, such as {@code f4}
 * @param fortranOrder whether the first index varies fastest in the file
 * @param length the bytes before the first element
 */
public record NumPyHeader(String type, boolean bigEndian, boolean fortranOrder, List<Long> shape, long length) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int MAX_LENGTH = 1 << 20;
    private static final int MAX_DIMENSIONS = 64;
    private static final int ALIGNMENT = 64;

    /** NumPy leaves room for the first dimension to grow to this many digits. */
    private static final int GROWTH_DIGITS = 21;

    /** Reads one. The message of a {@link ParseException} completes a sentence about the file. */
    public static NumPyHeader read(InputStream stream) throws IOException, ParseException {
        byte[] lead = stream.readNBytes(MAGIC.length() + 2);
        if (lead.length < MAGIC.length() + 2 || !new String(lead, ISO_8859_1).startsWith(MAGIC)) {
            throw new ParseException("is not in NumPy's format", 0);
        }
        int version = lead[MAGIC.length()];
        if (version < 1 || version > 3) {
            throw new ParseException("is in version " + version + " of NumPy's format, and Baton reads 1 to 3", 0);
        }
        int width = version == 1 ? 2 : 4;
        int length = ByteBuffer.wrap(Arrays.copyOf(stream.readNBytes(width), 4))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        byte[] text = stream.readNBytes(Math.max(0, Math.min(length, MAX_LENGTH)));
        if (text.length != length) {
            throw new ParseException("has a header that is cut short or too long", 0);
        }
        // The header is a Python dictionary, none of whose words has a space in it.
        String fields = new String(text, ISO_8859_1).replaceAll("\\s", "").replace('"', '\'');
        Matcher type = field(fields, "'descr':u?'([<>|=]?)([biufc]\\d+)'", "does not hold plain numbers");
        Matcher order = field(fields, "'fortran_order':(True|False)[,}]", "has a header with no fortran_order");
        return new NumPyHeader(
                type.group(2),
                type.group(1).equals(">"),
                order.group(1).equals("True"),
                shape(field(fields, "'shape':\\(([^()]*)\\)", "has a header with no shape")
                        .group(1)),
                (long) lead.length + width + length);
    }

    private static Matcher field(String fields, String pattern, String otherwise) throws ParseException {
        Matcher found = Pattern.compile(pattern).matcher(fields);
        if (!found.find()) {
            throw new ParseException(otherwise, 0);
        }
        return found;
    }

    private static List<Long> shape(String tuple) throws ParseException {
        List<Long> shape = new ArrayList<>();
        for (String size :
                tuple.isEmpty() ? new String[0] : tuple.replaceFirst(",$", "").split(",", -1)) {
            // Python 2 wrote an L after a long number.
            if (!size.matches("\\d{1,18}L?") || shape.size() == MAX_DIMENSIONS) {
                throw new ParseException("has a header with a shape that NumPy would not load", 0);
            }
            shape.add(Long.parseLong(size.replace("L", "")));
        }
        return List.copyOf(shape);
    }

    /** What {@code numpy.save} writes before a little-endian array in C order. */
    static byte[] encode(String type, List<Long> shape) {
        String fields = "{'descr': '" + (type.matches(".1") ? "|" : "<") + type + "', 'fortran_order': False, 'shape': "
                + tuple(shape) + ", }"
                + " "
                        .repeat(
                                shape.isEmpty()
                                        ? 0
                                        : GROWTH_DIGITS
                                                - shape.get(0).toString().length());
        int before = MAGIC.length() + 4;
        String padded = fields + " ".repeat(ALIGNMENT - (before + fields.length() + 1) % ALIGNMENT) + "\n";
        return (MAGIC + "\1\0" + (char) (padded.length() & 0xff) + (char) (padded.length() >> 8) + padded)
                .getBytes(ISO_8859_1);
    }

    /** A shape as Python writes it. */
    public static String tuple(List<Long> shape) {
        StringJoiner tuple = new StringJoiner(", ", "(", shape.size() == 1 ? ",)" : ")");
        shape.forEach(size -> tuple.add(size.toString()));
        return tuple.toString();
    }
}
