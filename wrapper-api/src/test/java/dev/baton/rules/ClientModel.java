package dev.baton.rules;

import dev.baton.rules.ModelJob.Gpu;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * How a BOINC client hands out one vendor's GPUs to one project's jobs, second by second. It follows these parts of
 * the client, and leaves out its earliest-deadline-first mode and work fetch.
 *
 * <ul>
 *   <li>{@code schedule_cpus}: it schedules when a job exits, and 60 s after it last did.
 *   <li>{@code first_coproc_result}: jobs that have started come first, then the order of arrival.
 *   <li>{@code more_important}: a running job keeps its GPU until its time slice is over.
 *   <li>{@code get_integer_assignment}: a job that is not running gets the lowest free number.
 *   <li>{@code handle_temporary_exit}: a postponed job cannot run during its delay, and is aborted after 100.
 *   <li>{@code clear_schedule_backoffs}: the end of a job cancels every delay. So does a restart, as they are not stored.
 * </ul>
 */
final class ClientModel {
    private static final long PERIOD = 60;
    private static final long TIME_SLICE = 3600;

    /** The client stops, and starts again with these GPUs. */
    record Restart(long time, List<Gpu> gpus) {}

    private static final class Entry {
        final ModelJob job;
        boolean started;
        int gpu = -1;
        long since;
        long delay = -1;
        long notBefore;

        Entry(ModelJob job) {
            this.job = job;
        }

        boolean running() {
            return gpu >= 0;
        }

        /** How long the job holds a GPU before it postpones. It varies, so jobs exit in any order. */
        long refusalSeconds() {
            return 1 + (job.length() + since) % 3;
        }

        long exit() {
            return since + (delay >= 0 ? refusalSeconds() : job.secondsLeft());
        }
    }

    private final List<Entry> queue = new ArrayList<>();
    private List<Gpu> gpus;
    private long now;
    private long idle;

    ClientModel(List<Gpu> gpus, List<ModelJob> jobs) {
        this.gpus = gpus;
        jobs.forEach(job -> queue.add(new Entry(job)));
    }

    /** Runs until every job has ended, or until the time limit. Returns whether they all have. */
    boolean run(List<Restart> restarts, long limit) {
        Deque<Restart> coming = new ArrayDeque<>(restarts);
        while (!queue.isEmpty() && now < limit) {
            schedule();
            long next = Math.min(
                    now + PERIOD, coming.isEmpty() ? limit : coming.peek().time());
            for (Entry entry : queue) {
                next = entry.running() ? Math.min(next, entry.exit()) : next;
            }
            long computing = queue.stream()
                    .filter(entry -> entry.running() && entry.delay < 0)
                    .count();
            idle += (next - now) * (Math.min(gpus.size(), queue.size()) - computing);
            now = next;
            collectExits();
            if (!coming.isEmpty() && coming.peek().time() == now) {
                queue.forEach(this::stop);
                queue.forEach(entry -> entry.notBefore = 0);
                gpus = coming.remove().gpus();
            }
        }
        return queue.isEmpty();
    }

    /** The GPU seconds in which a GPU did not compute although a job was left for it. */
    long idleSeconds() {
        return idle;
    }

    private void collectExits() {
        for (Entry entry : List.copyOf(queue)) {
            if (entry.running() && entry.exit() <= now) {
                long delay = entry.delay;
                stop(entry);
                if (delay >= 0) {
                    entry.notBefore = now + delay;
                } else {
                    queue.remove(entry);
                    queue.forEach(other -> other.notBefore = 0);
                }
            }
        }
    }

    private void schedule() {
        List<Entry> wanted = new ArrayList<>(queue.stream()
                .filter(entry -> entry.notBefore <= now)
                .sorted(Comparator.comparing(entry -> !entry.started))
                .limit(gpus.size())
                .toList());
        queue.stream()
                .filter(entry -> inTimeSlice(entry) && !wanted.contains(entry))
                .forEach(wanted::add);
        wanted.sort(Comparator.comparing(entry -> !inTimeSlice(entry)));
        Entry[] holders = new Entry[gpus.size()];
        for (Entry entry : wanted) {
            int gpu = entry.running() ? entry.gpu : lowestFree(holders, wanted);
            if (gpu >= 0 && holders[gpu] == null) {
                holders[gpu] = entry;
            }
        }
        queue.stream()
                .filter(entry -> entry.running() && holders[entry.gpu] != entry)
                .forEach(this::stop);
        for (int gpu = 0; gpu < holders.length; gpu++) {
            Entry entry = holders[gpu];
            if (entry != null && !entry.running()) {
                entry.started = true;
                entry.gpu = gpu;
                entry.since = now;
                entry.delay = entry.job.start(gpus, gpu, now);
            }
        }
    }

    /** The client first tries the GPUs that no job of its list is running on. */
    private static int lowestFree(Entry[] holders, List<Entry> wanted) {
        int inUse = -1;
        for (int gpu = 0; gpu < holders.length; gpu++) {
            int number = gpu;
            if (holders[gpu] == null && wanted.stream().noneMatch(entry -> entry.gpu == number)) {
                return gpu;
            }
            inUse = inUse < 0 && holders[gpu] == null ? gpu : inUse;
        }
        return inUse;
    }

    private boolean inTimeSlice(Entry entry) {
        return entry.running() && now - entry.since < TIME_SLICE;
    }

    private void stop(Entry entry) {
        if (entry.running() && entry.delay < 0) {
            entry.job.ranFor(now - entry.since);
        }
        entry.gpu = -1;
        entry.delay = -1;
    }
}
