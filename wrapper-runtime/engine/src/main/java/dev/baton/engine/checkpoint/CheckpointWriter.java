package dev.baton.engine.checkpoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Saves in two parts: a copy that the job waits for, and a write on a thread of its own. One save runs at a time. */
public final class CheckpointWriter implements AutoCloseable {
    private final CheckpointStore store;
    private final List<Section> sections;
    private final List<Staging> copies = new ArrayList<>();
    private volatile CompletableFuture<Optional<IOException>> writing =
            CompletableFuture.completedFuture(Optional.empty());

    private boolean reserved;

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

    /** Gets the memory for the first save in the background, unless that save has begun. Any thread may call this. */
    public synchronized void reserve() {
        if (!reserved) {
            reserved = true;
            inBackground(() -> {
                for (int i = 0; i < sections.size(); i++) {
                    copies.get(i).reserve(sections.get(i).expectedBytes());
                }
                return Optional.empty();
            });
        }
    }

    private void takeCopies() {
        synchronized (this) {
            reserved = true;
        }
        await();
    }

    /** Copies the state and starts writing it. The listener is told, on the writer's thread, of a failure or none. */
    public void save(Checkpoint.Label label, Consumer<Optional<IOException>> listener) {
        takeCopies();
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
        inBackground(() -> {
            Optional<IOException> failure = write(label);
            listener.accept(failure);
            return failure;
        });
    }

    private void inBackground(Supplier<Optional<IOException>> work) {
        CompletableFuture<Optional<IOException>> result = new CompletableFuture<>();
        writing = result;
        Thread thread = new Thread(
                () -> {
                    Optional<IOException> failure = Optional.of(new IOException("the writer failed"));
                    try {
                        failure = work.get();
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
        takeCopies();
        copies.forEach(Staging::free);
    }
}
