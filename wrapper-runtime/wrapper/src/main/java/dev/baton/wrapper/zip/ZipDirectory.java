package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.zip.CRC32;

/**
 * Reads a zip's central directory, whose fields are those of PKWARE's APPNOTE. The JDK's reader hides modes, links and
 * the bytes of names. That of Commons Compress takes longer for each entry than it takes to unpack a small file.
 */
final class ZipDirectory {
    private static final int END = 0x06054b50;
    private static final int END_BYTES = 22;
    private static final int MAX_COMMENT = 0xffff;
    private static final int LOCATOR_64 = 0x07064b50;
    private static final int LOCATOR_64_BYTES = 20;
    private static final int END_64 = 0x06064b50;
    private static final int END_64_BYTES = 56;
    private static final int ENTRY = 0x02014b50;
    private static final int ENTRY_BYTES = 46;

    /** Stands for a size or an offset that is in the Zip64 field. */
    private static final long TOO_LARGE = 0xffffffffL;

    private static final int MADE_ON_UNIX = 3;
    private static final int ENCRYPTED = 1;
    private static final int NAME_IS_UTF8 = 1 << 11;

    private static final int ZIP64_FIELD = 0x0001;
    private static final int NTFS_FIELD = 0x000a;
    private static final int UNIX_TIME_FIELD = 0x5455;
    private static final int UNICODE_PATH_FIELD = 0x7075;
    private static final long MILLIS_FROM_1601_TO_1970 = 11_644_473_600_000L;

    /** More than the largest entry, with its name, extra fields and comment. */
    private static final int WINDOW = 1 << 18;

    private final FileChannel file;
    private final long size;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowStart;
    private long start;
    private long end;

    /** The bytes in front of the zip that its offsets do not count, as in one that unpacks itself. */
    private long preamble;

    /** The low 16 bits of the number of entries. Writers that lack Zip64 let it wrap around. */
    private char count;

    private int lastDosTime = -1;
    private long lastMillis;

    /** Finds the directory. Damage is a {@link BatonException}, here and in {@link #members}. */
    ZipDirectory(FileChannel file) throws IOException {
        this.file = file;
        size = file.size();
        ByteBuffer tail = read(Math.max(0, size - END_BYTES - MAX_COMMENT), Math.min(size, END_BYTES + MAX_COMMENT));
        int at = tail.limit() - END_BYTES;
        while (at >= 0 && tail.getInt(at) != END) {
            at--;
        }
        if (at < 0) {
            throw damaged("it has no directory at its end");
        }
        end = size - tail.limit() + at;
        count = tail.getChar(at + 10);
        long length = Integer.toUnsignedLong(tail.getInt(at + 12));
        long offset = Integer.toUnsignedLong(tail.getInt(at + 16));
        ByteBuffer locator = read(Math.max(0, end - LOCATOR_64_BYTES), LOCATOR_64_BYTES);
        if (locator.getInt(0) == LOCATOR_64) {
            long usual = end - LOCATOR_64_BYTES - END_64_BYTES;
            end = read(usual, END_64_BYTES).getInt(0) == END_64 ? usual : locator.getLong(8);
            ByteBuffer record = read(end, END_64_BYTES);
            length = record.getInt(0) == END_64 ? record.getLong(40) : -1;
            offset = record.getLong(48);
            count = record.getChar(32);
        }
        if (length < 0 || length > end || offset < 0 || offset > end - length) {
            throw damaged("its directory is not where it says");
        }
        preamble = end - length - offset;
        if (length > 0 && read(offset + preamble, 4).getInt(0) != ENTRY) {
            // The bytes that are not counted follow the directory, as a signature does.
            preamble = 0;
        }
        start = offset + preamble;
        end = start + length;
    }

    /** Where the entries' data end. */
    long start() {
        return start;
    }

    List<ZipMember> members() throws IOException {
        List<ZipMember> members = new ArrayList<>();
        for (long at = start; at < end; ) {
            ByteBuffer header = read(at, ENTRY_BYTES);
            int length = ENTRY_BYTES + header.getChar(28) + header.getChar(30) + header.getChar(32);
            if (header.getInt(0) != ENTRY || at + length > end) {
                throw damaged("entry " + (members.size() + 1) + " of its directory is not whole");
            }
            try {
                members.add(member(members.size(), read(at, length)));
            } catch (BufferUnderflowException e) {
                throw damaged("entry " + (members.size() + 1) + " of its directory lacks a size");
            }
            at += length;
        }
        if ((char) members.size() != count && count != Character.MAX_VALUE) {
            throw damaged("its directory has " + members.size() + " entries, and says " + (int) count);
        }
        return members;
    }

    private ZipMember member(int index, ByteBuffer entry) {
        boolean unix = entry.get(5) == MADE_ON_UNIX;
        int flags = entry.getChar(8);
        byte[] path = new byte[entry.getChar(28)];
        entry.get(ENTRY_BYTES, path);
        ByteBuffer extra = slice(entry, ENTRY_BYTES + path.length, entry.getChar(30));

        boolean utf8 = (flags & NAME_IS_UTF8) != 0;
        ByteBuffer unicode = field(extra, UNICODE_PATH_FIELD);
        if (!utf8 && unicode.limit() > 5 && unicode.getInt(1) == checksum(path)) {
            path = new byte[unicode.limit() - 5];
            unicode.get(5, path);
            utf8 = true;
        }
        // A zip from Unix holds its names as the bytes that they were. Any other holds text, by default in DOS's code
        // page.
        String name = new String(path, utf8 || unix ? UTF_8 : Charset.forName("IBM437"));
        if (!unix) {
            path = name.replace('\\', '/').getBytes(UTF_8);
        }

        ByteBuffer large = field(extra, ZIP64_FIELD);
        long plainSize = number(entry.getInt(24), large);
        long compressedSize = number(entry.getInt(20), large);
        long offset = number(entry.getInt(42), large);
        if (plainSize < 0 || compressedSize < 0 || offset < 0 || offset > start - preamble) {
            throw damaged("the entry " + name + " has a size or a place that cannot be");
        }
        long crc = Integer.toUnsignedLong(entry.getInt(16));
        ZipMember.Data data = new ZipMember.Data(
                preamble + offset, compressedSize, plainSize, crc, entry.getChar(10), (flags & ENCRYPTED) != 0);
        return new ZipMember(index, name, path, unix ? entry.getChar(40) : 0, modified(entry.getInt(12), extra), data);
    }

    private static long number(int small, ByteBuffer large) {
        return Integer.toUnsignedLong(small) == TOO_LARGE ? large.getLong() : Integer.toUnsignedLong(small);
    }

    private static int checksum(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    private long modified(int dosTime, ByteBuffer extra) {
        ByteBuffer ntfs = field(extra, NTFS_FIELD);
        if (ntfs.limit() >= 16 && ntfs.getChar(4) == 1 && ntfs.getLong(8) > 0) {
            return ntfs.getLong(8) / 10_000 - MILLIS_FROM_1601_TO_1970;
        }
        ByteBuffer unix = field(extra, UNIX_TIME_FIELD);
        if (unix.limit() >= 5 && (unix.get(0) & 1) != 0) {
            return unix.getInt(1) * 1000L;
        }
        if (dosTime != lastDosTime) {
            // Writers leave zeros in these fields, so a day or a month may be out of its range.
            LocalDate month = LocalDate.of(1980 + (dosTime >>> 25), 1, 1).plusMonths((dosTime >> 21 & 15) - 1L);
            long hours = (month.toEpochDay() + (dosTime >> 16 & 31) - 1) * 24 + (dosTime >> 11 & 31);
            long local = ((hours * 60 + (dosTime >> 5 & 63)) * 60 + (dosTime & 31) * 2L) * 1000;
            TimeZone zone = TimeZone.getDefault();
            lastMillis = local - zone.getOffset(local - zone.getRawOffset());
            lastDosTime = dosTime;
        }
        return lastMillis;
    }

    /** The data of an extra field; empty if there is none. Some writers pad the fields with bytes that are no field. */
    private static ByteBuffer field(ByteBuffer extra, int wanted) {
        for (int at = 0; at + 4 <= extra.limit(); at += 4 + extra.getChar(at + 2)) {
            if (extra.getChar(at) == wanted && at + 4 + extra.getChar(at + 2) <= extra.limit()) {
                return slice(extra, at + 4, extra.getChar(at + 2));
            }
        }
        return slice(extra, 0, 0);
    }

    private static ByteBuffer slice(ByteBuffer bytes, int from, int length) {
        return bytes.slice(from, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer read(long position, long length) throws IOException {
        if (position < 0 || position > size - length) {
            throw damaged("it ends early");
        } else if (position < windowStart || position + length > windowStart + window.limit()) {
            window = Durable.read(file, position, ByteBuffer.allocate((int) Math.min(WINDOW, size - position)));
            windowStart = position;
        }
        return slice(window, (int) (position - windowStart), (int) length);
    }

    private static BatonException damaged(String cause) {
        return new BatonException("it is damaged: " + cause);
    }
}
