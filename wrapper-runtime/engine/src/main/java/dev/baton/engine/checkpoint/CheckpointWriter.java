package dev.baton.engine.checkpoint;

import dev.baton.engine.io.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Saves in two parts: a copy that the job waits for, and a write on a thread of its own. One save runs at a time. */
public final class CheckpointWriter implements AutoCloseable {
    private final CheckpointStore store;
    private final Collection<Section> declared;
    private List<Section> sections = List.of();
    private final List<Staging> copies = new ArrayList<>();
    private volatile CompletableFuture<Optional<IOException>> writing =
            CompletableFuture.completedFuture(Optional.empty());

    private boolean begun;

    /** A writer for these sections, to which more may be added until its first use. */
    public CheckpointWriter(CheckpointStore store, Collection<Section> declared) {
        this.store = store;
        this.declared = declared;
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
        if (begin()) {
            inBackground(() -> {
                for (int i = 0; i < sections.size(); i++) {
                    copies.get(i).reserve(sections.get(i).expectedBytes());
                }
                return Optional.empty();
            });
        }
    }

    /** Fixes the sections, and returns whether this is the writer's first use. */
    private synchronized boolean begin() {
        if (begun) {
            return false;
        }
        begun = true;
        sections = List.copyOf(declared);
        sections.forEach(section -> copies.add(new Staging()));
        return true;
    }

    /** Copies the state and starts writing it. The listener is told, on the writer's thread, of a failure or none. */
    public void save(Checkpoint.Label label, Consumer<Optional<IOException>> listener) {
        begin();
        await();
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
        Supplier<Optional<IOException>> work = () -> {
            Optional<IOException> failure = write(label);
            listener.accept(failure);
            return failure;
        };
        if (!inBackground(work)) {
            writing = CompletableFuture.completedFuture(work.get());
        }
    }

    /** Returns false, with nothing done, if the system has no thread to spare. */
    private boolean inBackground(Supplier<Optional<IOException>> work) {
        CompletableFuture<Optional<IOException>> result = new CompletableFuture<>();
        try {
            Threads.start("baton-checkpoint", () -> {
                Optional<IOException> failure = Optional.of(new IOException("the writer failed"));
                try {
                    failure = work.get();
                } finally {
                    result.complete(failure);
                }
            });
        } catch (OutOfMemoryError noThread) {
            return false;
        }
        writing = result;
        return true;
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
        begin();
        await();
        copies.forEach(Staging::free);
    }
}
