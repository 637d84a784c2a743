package dev.baton.engine.checkpoint;

import dev.baton.device.RestartRule;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.shims.os.NativeBlock;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** One checkpoint file, open for reading. {@code docs/checkpoints.md} gives the format. */
public final class Checkpoint implements Closeable {
    private static final String KIND = "checkpoint";

    /**
     * What a checkpoint says about itself.
     *
     * @param place how far the loop had come
     * @param progress the fraction that was done
     * @param running how long the work took; zero if the checkpoint does not say
     * @param outputs how many results had been begun
     */
    public record Label(
            RestartRule.Saved origin,
            boolean deviceBound,
            Place place,
            double progress,
            Duration running,
            int outputs) {
        /** The steps that were done, in a job whose loop is a fixed number of them; otherwise 0. */
        public long step() {
            return place.phases().isEmpty() ? place.done() : 0;
        }
    }

    /**
     * A place in a job's loop.
     *
     * @param phases describes the loop; empty if it is a fixed number of steps, or the app has a loop of its own
     * @param phase the number of phases that are done
     * @param done the steps, or the numbers of a range, that are done in the next phase; unsigned
     */
    public record Place(String phases, int phase, long done) {}

    private final FileChannel channel;
    private final Header header;
    private final List<long[]> extents = new ArrayList<>();

    private Checkpoint(FileChannel channel) throws IOException {
        this.channel = channel;
        header = Header.read(channel, KIND);
        long start = channel.position();
        for (String section : header.under("section.").values()) {
            String[] words = section.split(" ", 3);
            long length = Long.parseLong(words[0]);
            extents.add(new long[] {start, length, Long.parseLong(words[1], 16)});
            start += length;
        }
        if (start != channel.size()) {
            throw new DamagedFileException("it has " + channel.size() + " bytes and should have " + start);
        }
    }

    /** Opens a file and checks its header and length. */
    public static Checkpoint open(Path file) throws IOException {
        FileChannel channel = Durable.patiently(() -> FileChannel.open(file));
        try {
            return new Checkpoint(channel);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static void write(FileChannel channel, Label label, List<Section> sections, List<Staging> copies)
            throws IOException {
        Header header = new Header().putAll("of.", new TreeMap<>(label.origin().identity()));
        header.put("step", label.step()).put("progress", label.progress()).put("device-bound", label.deviceBound());
        header.put("running-millis", label.running().toMillis()).put("outputs", label.outputs());
        if (!label.place().phases().isEmpty()) {
            header.put("phases", label.place().phases())
                    .put("phase", label.place().phase())
                    .put("done", label.place().done());
        }
        header.putDevice("device.", label.origin().device());
        for (int i = 0; i < sections.size(); i++) {
            CRC32 crc = new CRC32();
            copies.get(i).contents().forEach(crc::update);
            header.put(
                    "section." + i,
                    copies.get(i).length() + " " + Long.toHexString(crc.getValue()) + " "
                            + sections.get(i).shape());
        }
        Durable.write(channel, ByteBuffer.wrap(header.encode(KIND)));
        for (Staging copy : copies) {
            for (ByteBuffer block : copy.contents()) {
                Durable.write(channel, block);
            }
        }
    }

    public Label label() {
        return new Label(
                new RestartRule.Saved(header.under("of."), header.device("device.")),
                Boolean.parseBoolean(header.text("device-bound")),
                new Place(
                        header.text("phases"),
                        (int) header.whole("phase"),
                        header.whole(header.has("phases") ? "done" : "step")),
                header.number("progress"),
                Duration.ofMillis(header.whole("running-millis")),
                (int) header.whole("outputs"));
    }

    /** Throws unless all the data is as it was written. */
    public void verify() throws IOException {
        try (NativeBlock block = new NativeBlock(Payload.CHUNK)) {
            for (int i = 0; i < extents.size(); i++) {
                payload(i, block).verify();
            }
        }
    }

    /**
     * Loads all the sections, or throws and leaves them as they were. Blank ones, the large device arrays, are checked
     * while they load. The others are checked first.
     *
     * @throws UncheckedIOException if a section fails after others were replaced, so that the state is mixed
     */
    public void loadInto(List<Section> sections) throws IOException {
        List<Section> blank = sections.stream().filter(Section::blank).toList();
        try (NativeBlock block = new NativeBlock(Payload.CHUNK)) {
            try {
                for (int i = 0; i < sections.size(); i++) {
                    Payload payload = payload(i, block);
                    if (sections.get(i).blank()) {
                        sections.get(i).load(payload);
                    } else {
                        sections.get(i).inspect(payload);
                    }
                    payload.verify();
                }
            } catch (IOException e) {
                blank.forEach(Section::forget);
                throw e;
            }
            Set<Section> loaded = new HashSet<>(blank);
            for (int i = 0; i < sections.size(); i++) {
                if (!loaded.contains(sections.get(i))) {
                    loadChecked(sections.get(i), payload(i, block));
                }
            }
        }
    }

    private static void loadChecked(Section section, Payload payload) {
        try {
            section.load(payload);
            payload.verify();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot restore " + section.shape(), e);
        }
    }

    private Payload payload(int index, NativeBlock block) {
        long[] extent = extents.get(index);
        return new Payload(channel, block.buffer(), extent[0], extent[1], extent[2]);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
