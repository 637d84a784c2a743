package dev.baton.wrapper.zip;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open zip, which any threads may read. Damage is a {@link BatonException}, and a failing disk an IOException. */
final class ZipReader implements Closeable {
    private static final int LOCAL_HEADER = 0x04034b50;
    private static final int LOCAL_HEADER_BYTES = 30;
    private static final int NAME_LENGTH = 26;
    private static final int EXTRA_LENGTH = 28;

    private final FileChannel file;
    private final long size;
    private final List<ZipMember> members;
    private final long endOfData;
    private @Nullable RareMethods rareMethods;

    ZipReader(Path path) throws IOException {
        Optional<BasicFileAttributes> found = Disk.attributes(path);
        if (found.isEmpty() || !found.get().isRegularFile()) {
            throw new BatonException(path + (found.isEmpty() ? " is missing" : " is not a file"));
        }
        file = FileChannel.open(path);
        size = found.get().size();
        try {
            ZipDirectory directory = new ZipDirectory(file);
            members = directory.members();
            endOfData = directory.start();
        } catch (IOException | BatonException e) {
            file.close();
            throw e;
        }
    }

    List<ZipMember> entries() {
        return members;
    }

    /** Fills the buffer from a place in the zip, and flips it. */
    ByteBuffer read(long position, ByteBuffer into) throws IOException {
        return Durable.read(file, position, into);
    }

    /** Where an entry's data start. The buffer is used for its local header. */
    long startOf(ZipMember entry, ByteBuffer buffer) throws IOException {
        long start = entry.data().offset() + LOCAL_HEADER_BYTES;
        if (start <= endOfData) {
            ByteBuffer header = read(entry.data().offset(), buffer.clear().limit(LOCAL_HEADER_BYTES))
                    .order(ByteOrder.LITTLE_ENDIAN);
            start += header.getChar(NAME_LENGTH) + header.getChar(EXTRA_LENGTH);
            if (header.getInt(0) == LOCAL_HEADER && entry.data().compressedSize() <= endOfData - start) {
                return start;
            }
        }
        throw entry.damaged("it is not where the directory says");
    }

    synchronized RareMethods rareMethods() {
        if (rareMethods == null) {
            rareMethods = new RareMethods(new ZipChannel(file, size));
        }
        return rareMethods;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
