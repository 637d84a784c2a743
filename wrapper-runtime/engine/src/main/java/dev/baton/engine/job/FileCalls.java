package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.Output;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import java.nio.file.Path;
import java.util.List;

/** The calls by which an app reaches its files. An error in one ends the job. */
final class FileCalls {
    private final Slot slot;
    private final Inputs inputs;
    private final Outputs outputs;
    private final List<HitList<?>> hits;
    private final LifeCycle life;
    private final JobOutcome outcome;

    FileCalls(Slot slot, Inputs inputs, Outputs outputs, Declarations declared, LifeCycle life, JobOutcome outcome) {
        this.slot = slot;
        this.inputs = inputs;
        this.outputs = outputs;
        this.life = life;
        this.outcome = outcome;
        hits = declared.hits;
    }

    Path input(String logicalName) {
        return outcome.attempt("The input " + logicalName + " cannot be read", () -> {
            Path file = slot.resolve(logicalName);
            if (!Disk.exists(file)) {
                throw new BatonException("the input file " + logicalName + " is missing (" + file + ")");
            }
            inputs.add(logicalName, file);
            return file;
        });
    }

    Path resolve(String logicalName) {
        return outcome.attempt("The link " + logicalName + " cannot be read", () -> outputs.resolve(logicalName));
    }

    Output output(String logicalName) {
        return output(logicalName, Outputs.Kind.WHOLE);
    }

    /** Takes the names of the hits' files, so that a clash shows before the work and not after it. */
    void nameHits() {
        hits.forEach(list -> list.file().ifPresent(name -> output(name, Outputs.Kind.HITS)));
    }

    void writeHits() {
        hits.forEach(list ->
                list.file().ifPresent(name -> output(name, Outputs.Kind.HITS).write(list::writeTo)));
    }

    private Output output(String logicalName, Outputs.Kind kind) {
        String trouble = "The result " + logicalName + " cannot be written";
        outcome.perform(trouble, () -> outputs.name(logicalName, kind));
        return contents -> {
            if (outcome.halted()) {
                throw new JobStopped("the job has stopped, so " + logicalName + " is not written");
            } else if (life.phase() == LifeCycle.Phase.CLOSED) {
                throw new IllegalStateException("the job is closed, so " + logicalName + " is not written");
            }
            outcome.perform(trouble, () -> outputs.write(logicalName, contents));
        };
    }
}
