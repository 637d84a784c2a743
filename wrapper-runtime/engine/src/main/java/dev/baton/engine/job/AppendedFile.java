package dev.baton.engine.job;

import dev.baton.AppendedOutput;
import dev.baton.BatonException;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A growing output. Its part of a checkpoint is its length and checksum. */
final class AppendedFile implements AppendedOutput, Section, Closeable {
    private static final int BUFFER = 1 << 16;

    private final String name;
    private final Outputs outputs;
    private final Function<IOException, BatonException> onFailure;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private @Nullable FileChannel channel;
    private CRC32 crc = new CRC32();
    private CRC32 inspected = new CRC32();
    private long length;
    private boolean closed;

    AppendedFile(String name, Outputs outputs, Function<IOException, BatonException> onFailure) {
        this.onFailure = onFailure;
        this.name = name;
        this.outputs = outputs;
    }

    /** Until the state is restored, bytes are only held: on a restart the file has them already. */
    @Override
    public synchronized void append(byte[] bytes) {
        if (closed) {
            throw new IllegalStateException("the job is closed, so nothing can be added to " + name);
        }
        pending.writeBytes(bytes);
        if (channel != null && pending.size() >= BUFFER) {
            try {
                flush();
            } catch (IOException e) {
                throw onFailure.apply(e);
            }
        }
    }

    /** Writes at a known place and counts only on success, so that it can be tried again after a full disk. */
    synchronized void flush() throws IOException {
        byte[] bytes = pending.toByteArray();
        writeAtEnd(bytes);
        crc.update(bytes);
        length += bytes.length;
        pending.reset();
    }

    /** An interrupt of the app's thread closes the channel, which is no reason to stop the job. */
    private void writeAtEnd(byte[] bytes) throws IOException {
        boolean interrupted = false;
        try {
            for (boolean written = false; !written; ) {
                try {
                    Durable.write(open().position(length), ByteBuffer.wrap(bytes));
                    written = true;
                } catch (ClosedByInterruptException e) {
                    interrupted |= Thread.interrupted();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized FileChannel open() throws IOException {
        if (channel == null || !channel.isOpen()) {
            Path file = file();
            channel = Durable.patiently(
                    () -> FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        }
        return channel;
    }

    @Override
    public String shape() {
        return "appended " + name;
    }

    @Override
    public synchronized void capture(Staging staging) throws IOException {
        flush();
        staging.claim(16).order(ByteOrder.LITTLE_ENDIAN).putLong(length).putLong(crc.getValue());
    }

    @Override
    public void sync() throws IOException {
        open().force(true);
    }

    @Override
    public synchronized void inspect(Payload payload) throws IOException {
        ByteBuffer saved = payload.next().duplicate().order(ByteOrder.LITTLE_ENDIAN);
        long savedLength = saved.getLong();
        if (!Disk.exists(file())) {
            throw new DamagedFileException(name + " is missing");
        }
        try (FileChannel existing = FileChannel.open(file())) {
            boolean longEnough = savedLength >= 0 && existing.size() >= savedLength;
            inspected = Durable.checksum(existing, longEnough ? savedLength : 0);
            if (!longEnough || inspected.getValue() != saved.getLong()) {
                throw new DamagedFileException(name + " no longer starts with what had been written");
            }
        }
    }

    @Override
    public synchronized void load(Payload payload) throws IOException {
        cutTo(payload.next().duplicate().order(ByteOrder.LITTLE_ENDIAN).getLong());
        crc = inspected;
        pending.reset();
    }

    @Override
    public synchronized void startFresh() throws IOException {
        cutTo(0);
        Durable.syncDirectoryOf(file());
    }

    /** The file that holds the bytes until the job has finished. */
    Path file() throws IOException {
        return outputs.claim(name, Outputs.Kind.APPENDED);
    }

    private void cutTo(long newLength) throws IOException {
        open().truncate(newLength);
        length = newLength;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        if (channel != null) {
            channel.close();
        }
    }
}
