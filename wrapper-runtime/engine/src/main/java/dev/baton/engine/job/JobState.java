package dev.baton.engine.job;

import dev.baton.AppendedOutput;
import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.State;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.checkpoint.CheckpointWriter;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.client.Session;
import dev.baton.engine.device.JobDevice;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job's declared state: what it is, what it was made from, and how it gets to and from its checkpoints. */
final class JobState implements State, Closeable {
    private static final String ROLLBACKS = "rollbacks";

    private final Path restarts;
    private final LazyDevice jobDevice;
    private final Fate fate;
    private final Position position = new Position();
    private final Session session;
    private final CheckpointStore store;
    private final Inputs inputs;
    private final Map<String, Section> sections = new LinkedHashMap<>();
    private final List<AppendedFile> appended = new ArrayList<>();
    private final Map<String, String> identity = new TreeMap<>();
    private final List<BooleanSupplier> checks = new ArrayList<>();
    private boolean deviceBound;
    private boolean needsDevice;
    private boolean resumed;
    private Optional<Fingerprint> device = Optional.empty();
    private volatile @Nullable CheckpointWriter writer;

    JobState(Session session, Path directory, CheckpointStore store, Inputs inputs, LazyDevice jobDevice, Fate fate) {
        restarts = directory.resolve(ROLLBACKS);
        this.jobDevice = jobDevice;
        this.fate = fate;
        this.session = session;
        this.store = store;
        this.inputs = inputs;
        identity.put("workunit", session.info().initData().workunit());
    }

    /** Adds to what a checkpoint must have been made from. */
    void madeFrom(String what, String value) {
        requireOpen();
        identity.put(what, value);
    }

    @Override
    public State version(String version) {
        madeFrom("state version", version);
        return this;
    }

    @Override
    public State deviceBound() {
        requireOpen();
        deviceBound = true;
        return this;
    }

    @Override
    public State check(BooleanSupplier valid) {
        requireOpen();
        checks.add(valid);
        return this;
    }

    @Override
    public <A> DeviceArray<A> array(
            String name, ElementType<A> type, long count, Consumer<DeviceArray<A>> initializer) {
        needsDevice = true;
        return declare(name, jobDevice.get().array(name, type, count, initializer));
    }

    @Override
    public <A> A host(String name, A array) {
        declare(name, HostSections.array(name, array));
        return array;
    }

    @Override
    public void bytes(String name, Saver saver, Loader loader) {
        declare(name, HostSections.bytes(name, saver, loader));
    }

    @Override
    public AppendedOutput appended(String logicalName) {
        AppendedFile file = declare(
                "file " + logicalName,
                new AppendedFile(
                        logicalName,
                        session.slot().resolve(logicalName),
                        e -> fate.setback("The result " + logicalName + " cannot be written", e)));
        appended.add(file);
        return file;
    }

    private <S extends Section> S declare(String name, S section) {
        requireOpen();
        if (sections.putIfAbsent(name, section) != null) {
            throw new IllegalArgumentException("the state already has a part named " + name);
        }
        return section;
    }

    private void requireOpen() {
        if (restored()) {
            throw new IllegalStateException("state must be declared before loop() or restore()");
        }
    }

    boolean restored() {
        return writer != null;
    }

    @Override
    public boolean restore() {
        if (restored()) {
            return resumed;
        }
        try {
            Optional<JobDevice> used = needsDevice || deviceBound ? Optional.of(jobDevice.get()) : jobDevice.inUse();
            device = used.map(open -> open.info().fingerprint());
            identity.put("source", Text.digest(used.map(JobDevice::sources).orElse(List.of())));
            identity.put("input", inputs.digest());
            identity.put(
                    "state declaration",
                    Text.digest(sections.values().stream().map(Section::shape).toList()));
            resumed = load("restart");
            if (!resumed) {
                for (Section section : sections.values()) {
                    section.startFresh();
                }
            }
        } catch (IOException e) {
            throw fate.setback("The task's state cannot be read or written", e);
        }
        writer = new CheckpointWriter(store, List.copyOf(sections.values()));
        return resumed;
    }

    /** Goes back to the newest usable checkpoint, if there is one. */
    boolean load(String occasion) throws IOException {
        Optional<Checkpoint.Label> label = store.restore(
                new RestartRule.Saved(identity, device),
                deviceBound,
                List.copyOf(sections.values()),
                session.log(),
                occasion);
        label.ifPresent(saved -> {
            position.step(saved.step());
            position.fraction(saved.progress());
        });
        return label.isPresent();
    }

    /** Whether a failed check would have nothing to go back to, unless the first state is saved. */
    boolean needsFirstSave() {
        return !checks.isEmpty() && !resumed;
    }

    boolean valid() {
        return checks.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    /** Adds one to the restarts that a failed check has caused, and returns them. */
    int countRestart() throws IOException {
        int count = 1
                + (int) Header.read(restarts, ROLLBACKS).orElseGet(Header::new).whole("count");
        Durable.directory(Durable.directoryOf(restarts));
        Durable.replace(restarts, new Header().put("count", count).encode(ROLLBACKS));
        return count;
    }

    boolean appends(String logicalName) {
        return sections.containsKey("file " + logicalName);
    }

    boolean isEmpty() {
        return sections.isEmpty();
    }

    Position position() {
        return position;
    }

    Checkpoint.Label label() {
        return new Checkpoint.Label(
                new RestartRule.Saved(Map.copyOf(identity), device), deviceBound, position.step(), position.fraction());
    }

    CheckpointWriter writer() {
        CheckpointWriter current = writer;
        if (current == null) {
            throw new IllegalStateException(
                    "call state().restore() after declaring the state, before polling or saving");
        }
        return current;
    }

    /** Writes out the rest of every appended file. */
    void complete() throws IOException {
        if (!appended.isEmpty() && !restored()) {
            throw new BatonException("an appended output needs loop() or state().restore()");
        }
        for (AppendedFile file : appended) {
            file.flush();
        }
    }

    @Override
    public void close() throws IOException {
        if (restored()) {
            writer().close();
        }
        for (AppendedFile file : appended) {
            file.close();
        }
    }
}
