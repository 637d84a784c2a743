package dev.baton.engine.job;

import dev.baton.Message;
import dev.baton.device.DeviceInfo;
import dev.baton.device.RestartRule;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.Checkpoint.Label;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.checkpoint.SavedWork;
import dev.baton.engine.checkpoint.SavedWork.Aside;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.device.JobDevice;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.Host;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Recompile;
import dev.baton.rules.RecoveryRule.Resume;
import dev.baton.rules.RecoveryRule.StartOver;
import dev.baton.rules.RecoveryRule.TakeUp;
import dev.baton.rules.RecoveryRule.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Carries out the {@link RecoveryRule} for declared state, and labels new checkpoints so that a later start can do the same. */
final class Restorer {
    private static final String RESTART = "restart";

    private final Declarations declared;
    private final SavedWork saved;
    private final CheckpointStore store;
    private final WorkMover mover;
    private final Inputs inputs;
    private final Outputs outputs;
    private final Position position;
    private final LazyDevice device;
    private final JobInfo info;
    private final Clock clock;
    private final JobOutcome outcome;
    private final Log log;
    private RestartRule.Saved origin = new RestartRule.Saved(Map.of(), Optional.empty());

    /** The work that is set aside, until the job has left it behind. */
    private volatile Optional<Aside> aside = Optional.empty();

    /** The newest intact checkpoint, and what the rule says of it. If that is to resume, it has been loaded. */
    private record Judged(Path file, Label label, Action action) {
        boolean loaded() {
            return action instanceof Resume || action instanceof Recompile;
        }
    }

    Restorer(
            Declarations declared,
            SavedWork saved,
            CheckpointStore store,
            WorkMover mover,
            Inputs inputs,
            Outputs outputs,
            Position position,
            LazyDevice device,
            JobInfo info,
            Clock clock,
            JobOutcome outcome,
            Log log) {
        this.declared = declared;
        this.saved = saved;
        this.store = store;
        this.mover = mover;
        this.inputs = inputs;
        this.outputs = outputs;
        this.position = position;
        this.device = device;
        this.info = info;
        this.clock = clock;
        this.outcome = outcome;
        this.log = log;
    }

    /** Loads the saved state, or else sets up a fresh one. Returns whether it was loaded. */
    boolean restore() throws IOException {
        Optional<JobDevice> used =
                declared.hasDeviceArrays || declared.deviceBound ? Optional.of(device.get()) : device.inUse();
        Optional<DeviceInfo> chosen = used.map(JobDevice::info);
        Map<String, String> identity = new TreeMap<>(declared.identity);
        identity.put("source", Text.digest(used.map(JobDevice::sources).orElse(List.of())));
        identity.put("input", inputs.digest());
        identity.put(
                "state declaration",
                Text.digest(
                        declared.sections.values().stream().map(Section::shape).toList()));
        origin = new RestartRule.Saved(identity, chosen.map(DeviceInfo::fingerprint));
        for (AppendedFile file : declared.appended) {
            // This lists it among the results, which are set aside together.
            file.file();
        }
        Host host = Host.of(
                info.assignment(),
                chosen,
                used.map(JobDevice::found).orElse(List.of()),
                !info.standalone(),
                info.initData(),
                Instant.ofEpochMilli(clock.epochMillis()));
        Optional<Label> label = recover(host);
        aside = saved.aside(origin, host);
        saved.dropAsidesExcept(aside.map(Aside::directory).stream().toList());
        outputs.resume(label.map(Label::outputs).orElse(0));
        for (Section section : label.isEmpty() ? declared.sectionList() : List.<Section>of()) {
            section.startFresh();
        }
        return label.isPresent();
    }

    private Optional<Label> recover(Host host) throws IOException {
        Optional<Aside> other = intact(saved.aside(origin, host));
        List<Path> files = store.files();
        Optional<Judged> current = store.useNewest((file, checkpoint) -> judge(file, checkpoint, other, host), log);
        Action action = current.isPresent() ? current.get().action() : saved.decide(Optional.empty(), other, host);
        if (current.isPresent() && current.get().loaded()) {
            logResume(RESTART, current.get(), files);
            return Optional.of(current.get().label());
        } else if (action instanceof Wait wait) {
            saved.recordWaits(wait.waits());
            throw outcome.postpone(wait.delay(), Message.of(wait.reason()));
        }
        boolean keep =
                action instanceof StartOver over ? over.keepCurrent() : action instanceof TakeUp up && up.keepCurrent();
        if (keep && action instanceof StartOver) {
            // The current work is ahead of any that is set aside, and needs its room.
            saved.dropAsidesExcept(List.of());
        }
        boolean kept = keep && mover.setAside(current.orElseThrow().file()).isPresent();
        String fate = current.isEmpty()
                ? "all saved work lost"
                : RestartLine.work(
                        current.get().label().step(), current.get().label().progress(), kept ? "set aside" : "lost");
        String move = current.isPresent()
                ? RestartLine.move(RESTART, current.get().label().origin(), origin, action.reason())
                : RESTART + ": no checkpoint is intact; ";
        saved.forgetWaits();
        if (action instanceof TakeUp) {
            return takeUp(other.orElseThrow(), move, current.isPresent() ? ", " + fate : "");
        } else if (!files.isEmpty()) {
            log.line(move + "starting over" + (current.isEmpty() ? " on " + RestartLine.device(origin) : "") + ", "
                    + fate);
        }
        store.clear();
        return Optional.empty();
    }

    private Judged judge(Path file, Checkpoint checkpoint, Optional<Aside> other, Host host) throws IOException {
        Label label = checkpoint.label();
        RestartRule.Decision sameJob = RestartRule.decide(label.origin(), origin, false);
        Label bound = new Label(
                label.origin(),
                declared.deviceBound,
                label.place(),
                label.progress(),
                label.running(),
                label.outputs());
        Judged judged = new Judged(
                file,
                label,
                sameJob.action() == RestartRule.Action.START_OVER
                        ? new StartOver(sameJob.reason(), false)
                        : saved.decide(Optional.of(bound), other, host));
        if (judged.loaded()) {
            load(checkpoint);
        } else {
            // No job should wait for, or set aside, a checkpoint that it will not be able to use.
            checkpoint.verify();
        }
        return judged;
    }

    /** Set-aside work that this device could take up is checked first, because the current work would make way for it. */
    private Optional<Aside> intact(Optional<Aside> found) throws IOException {
        if (found.isEmpty()
                || !found.get()
                        .label()
                        .origin()
                        .device()
                        .flatMap(made -> origin.device().map(made::sharesStateWith))
                        .orElse(false)) {
            return found;
        }
        return new CheckpointStore(found.get().directory())
                .useNewest(
                        (file, checkpoint) -> {
                            checkpoint.verify();
                            return found.get();
                        },
                        log);
    }

    private Optional<Label> takeUp(Aside work, String move, String fateOfCurrent) throws IOException {
        mover.takeUp(work);
        Optional<Label> label = store.useNewest((file, checkpoint) -> load(checkpoint), log);
        log.line(move
                + (label.isPresent()
                        ? "taking up the work that was set aside at " + RestartLine.place(label.get())
                        : "starting over, as the work that was set aside is damaged")
                + fateOfCurrent);
        return label;
    }

    /** Goes back to the newest usable checkpoint, and returns whether there was one. */
    boolean rollBack(String occasion) throws IOException {
        List<Path> files = store.files();
        Optional<Judged> loaded = store.useNewest(
                (file, checkpoint) ->
                        new Judged(file, load(checkpoint), new Resume("the last checkpoint passed its check")),
                log);
        if (loaded.isPresent()) {
            logResume(occasion, loaded.get(), files);
            outputs.rollBack(loaded.get().label().outputs());
        }
        return loaded.isPresent();
    }

    private Label load(Checkpoint checkpoint) throws IOException {
        checkpoint.loadInto(declared.sectionList());
        Label label = checkpoint.label();
        position.moveTo(label.place(), label.progress(), saved.work(label).running());
        return label;
    }

    private void logResume(String occasion, Judged resumed, List<Path> files) {
        log.line(RestartLine.move(
                        occasion,
                        resumed.label().origin(),
                        origin,
                        resumed.action().reason())
                + (resumed.action() instanceof Recompile ? "recompiling and resuming at " : "resuming at ")
                + RestartLine.place(resumed.label())
                + (resumed.file().equals(files.get(0)) ? ", no saved work lost" : ", one checkpoint lost"));
    }

    /** The label for a checkpoint of the state as it is now. */
    Label label() {
        return new Label(
                origin,
                declared.deviceBound,
                position.place(),
                position.fraction(),
                position.running(),
                outputs.count());
    }

    /** Drops what a new checkpoint, which is durable, has made needless. */
    void saved(Label label) throws IOException {
        if (declared.deviceBound) {
            saved.forgetWaits();
        }
        Optional<Aside> other = aside;
        if (other.isPresent() && !saved.work(other.get().label()).worthKeepingBeside(saved.work(label))) {
            saved.drop(other.get().directory());
            aside = Optional.empty();
        }
    }
}
