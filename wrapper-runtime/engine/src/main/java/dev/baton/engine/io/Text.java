package dev.baton.engine.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Numbers and errors in words, the same in every locale and without the start-up cost of a formatter. */
public final class Text {
    private Text() {}

    /** A number that is not negative, with this many decimals, from 1 to 6. */
    public static String fixed(double value, int decimals) {
        long scale = (long) Math.pow(10, decimals);
        long scaled = Math.round(Math.max(0, value) * scale);
        return scaled / scale + "." + Long.toString(scale + scaled % scale).substring(1);
    }

    public static String size(long bytes) {
        if (bytes < 1 << 20) {
            return bytes + " bytes";
        }
        return bytes < 1L << 30 ? fixed(bytes / 0x1p20, 1) + " MiB" : fixed(bytes / 0x1p30, 1) + " GiB";
    }

    /** What went wrong, for exceptions whose own message is only a file's name. */
    public static String cause(IOException e) {
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + " is missing";
        } else if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        }
        boolean bare = e.getMessage() == null || (e instanceof FileSystemException file && file.getReason() == null);
        return bare ? e.toString() : String.valueOf(e.getMessage());
    }

    /** A short name for some texts, which tells accidental changes apart. */
    public static String digest(List<String> texts) {
        CRC32 first = new CRC32();
        CRC32C second = new CRC32C();
        for (String text : texts) {
            byte[] bytes = (text.length() + ":" + text).getBytes(UTF_8);
            first.update(bytes);
            second.update(bytes);
        }
        return HexFormat.of().toHexDigits(first.getValue() << 32 | second.getValue());
    }
}
