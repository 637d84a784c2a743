package dev.baton.engine.job;

import dev.baton.AppendedOutput;
import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Hits;
import dev.baton.State;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.device.GpuArray;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** {@link State}: takes an app's declarations, until it asks for them to be restored. */
@SuppressWarnings("try") // A turn is only held.
final class JobState implements State {
    private final LifeCycle life;
    private final Declarations declared;
    private final Restorer restorer;
    private final Outputs outputs;
    private final LazyDevice device;
    private final SaveSchedule schedule;
    private final JobOutcome outcome;
    private final Harvest harvest;
    private final Position position;
    private final FileCalls files;
    private final List<BooleanSupplier> checks = new ArrayList<>();
    private boolean resumed;

    JobState(
            LifeCycle life,
            Declarations declared,
            Restorer restorer,
            Outputs outputs,
            LazyDevice device,
            SaveSchedule schedule,
            Position position,
            Harvest harvest,
            FileCalls files,
            JobOutcome outcome) {
        this.files = files;
        this.position = position;
        this.harvest = harvest;
        this.life = life;
        this.declared = declared;
        this.restorer = restorer;
        this.outputs = outputs;
        this.device = device;
        this.schedule = schedule;
        this.outcome = outcome;
    }

    private State declare(Runnable declaration) {
        life.requireDeclaring();
        try (LifeCycle.Turn turn = life.takeTurn("state()")) {
            // Another thread may have restored the state meanwhile.
            life.requireDeclaring();
            declaration.run();
            return this;
        }
    }

    private <S extends Section> S declare(String name, S section) {
        declare(() -> {
            if (declared.sections.putIfAbsent(name, section) != null) {
                throw new IllegalArgumentException("the state already has a part named " + name);
            }
        });
        return section;
    }

    /** Adds to what a checkpoint must have been made from. */
    State madeFrom(String what, String value) {
        return declare(() -> declared.identity.put(what, value));
    }

    @Override
    public State version(String version) {
        return madeFrom("state version", version);
    }

    @Override
    public State deviceBound() {
        return declare(() -> declared.deviceBound = true);
    }

    @Override
    public State check(BooleanSupplier valid) {
        return declare(() -> checks.add(valid));
    }

    @Override
    public <A> DeviceArray<A> padded(
            String name, ElementType<A> type, long count, long paddedCount, Consumer<DeviceArray<A>> initializer) {
        declare(() -> declared.hasDeviceArrays = true);
        GpuArray<A> array = device.get().array(name, type, count, paddedCount, initializer);
        declare(name, array.section());
        return array;
    }

    @Override
    public <R extends Record> Value<R> record(String name, R initial) {
        return declare(name, new SavedRecord<>(name, initial));
    }

    @Override
    public <A> Hits<A> hits(String logicalName, ElementType<A> type, int capacity, int width) {
        declare(() -> declared.hasDeviceArrays = true);
        HitList<A> hits = declare(
                "hits " + logicalName,
                new HitList<>(
                        logicalName, type, capacity, width, device.get(), life, outcome, position, this::collectHits));
        declare(() -> declared.hits.add(hits));
        return hits;
    }

    /** Takes the hits that are still on the device. The loop does that by itself. */
    void collectHits() {
        if (harvest.any()) {
            try (LifeCycle.Turn turn = life.takeTurn("collecting hits")) {
                harvest.flush();
            }
        }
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
        String trouble = "The result " + logicalName + " cannot be written";
        AppendedFile file =
                declare("file " + logicalName, new AppendedFile(logicalName, outputs, e -> outcome.unwind(trouble, e)));
        outcome.perform(trouble, () -> outputs.name(logicalName, Outputs.Kind.APPENDED));
        declare(() -> declared.appended.add(file));
        return file;
    }

    @Override
    public boolean restore() {
        if (life.phase() == LifeCycle.Phase.DECLARING) {
            declare(() -> {
                files.nameHits();
                resumed = outcome.attempt("The task's state cannot be read or written", restorer::restore);
                life.restored();
                if (!resumed && (!checks.isEmpty() || harvest.any())) {
                    // A failed check, or too many hits, needs something to go back to.
                    schedule.saveAtOnce();
                }
            });
        }
        return resumed;
    }

    boolean valid() {
        return checks.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    boolean isEmpty() {
        return declared.sections.isEmpty();
    }

    /** Writes out the rest of every appended file. */
    void flush() throws IOException {
        if (!declared.appended.isEmpty() && life.phase() == LifeCycle.Phase.DECLARING) {
            throw new BatonException("an appended output needs loop() or state().restore()");
        }
        for (AppendedFile file : declared.appended) {
            file.flush();
            file.sync();
        }
    }

    void closeFiles() throws IOException {
        for (AppendedFile file : declared.appended) {
            file.close();
        }
    }
}
