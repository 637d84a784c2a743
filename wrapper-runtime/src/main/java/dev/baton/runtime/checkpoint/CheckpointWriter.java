package dev.baton.runtime.checkpoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Saves in two parts: a copy that the job waits for, and a write on a thread of its own. One save runs at a time. */
public final class CheckpointWriter implements AutoCloseable {
    private final CheckpointStore store;
    private final List<Section> sections;
    private final List<Staging> copies = new ArrayList<>();
    private volatile CompletableFuture<Optional<IOException>> writing =
            CompletableFuture.completedFuture(Optional.empty());

    public CheckpointWriter(CheckpointStore store, List<Section> sections) {
        this.store = store;
        this.sections = List.copyOf(sections);
        sections.forEach(section -> copies.add(new Staging()));
    }

    public boolean busy() {
        return !writing.isDone();
    }

    /** Waits for the save in progress, and returns why the last one failed, if it did. */
    public Optional<IOException> await() {
        return writing.join();
    }

    /** Copies the state and starts writing it. The listener is told, on the writer's thread, of a failure or none. */
    public void save(Checkpoint.Label label, Consumer<Optional<IOException>> listener) {
        await();
        CompletableFuture<Optional<IOException>> result = new CompletableFuture<>();
        try {
            for (int i = 0; i < sections.size(); i++) {
                copies.get(i).reset();
                sections.get(i).capture(copies.get(i));
            }
        } catch (IOException e) {
            listener.accept(Optional.of(e));
            writing = CompletableFuture.completedFuture(Optional.of(e));
            return;
        }
        writing = result;
        Thread thread = new Thread(
                () -> {
                    Optional<IOException> failure = Optional.of(new IOException("the writer failed"));
                    try {
                        failure = write(label);
                        listener.accept(failure);
                    } finally {
                        result.complete(failure);
                    }
                },
                "baton-checkpoint");
        thread.setDaemon(true);
        thread.start();
    }

    private Optional<IOException> write(Checkpoint.Label label) {
        try {
            for (Section section : sections) {
                section.sync();
            }
            store.add(channel -> Checkpoint.write(channel, label, sections, copies));
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e);
        }
    }

    @Override
    public void close() {
        await();
        copies.forEach(Staging::free);
    }
}
