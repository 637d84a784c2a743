package dev.baton.wrapper.zip;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.jspecify.annotations.Nullable;

/** Reads a zip file, and remembers whether the disk failed. The library reports that just as it reports damage. */
final class ZipChannel implements SeekableByteChannel {
    private final FileChannel file;
    private final long size;
    private long position;
    private volatile @Nullable IOException failure;

    ZipChannel(FileChannel file, long size) {
        this.file = file;
        this.size = size;
    }

    /** Throws the disk's error, if there has been one. */
    void checkDisk() throws IOException {
        IOException known = failure;
        if (known != null) {
            throw known;
        }
    }

    @Override
    public synchronized int read(ByteBuffer into) throws IOException {
        try {
            // A damaged offset can be one that the system would refuse.
            int count = position >= size ? -1 : file.read(into, position);
            position += Math.max(0, count);
            return count;
        } catch (IOException e) {
            failure = failure == null ? e : failure;
            throw e;
        }
    }

    @Override
    public synchronized long position() {
        return position;
    }

    @Override
    public synchronized SeekableByteChannel position(long newPosition) {
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long newSize) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return file.isOpen();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
