package dev.baton;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * One BOINC task. Declare its {@link #state()}, then either hand the work to {@link #loop(long, Step) loop}, or call
 * {@link State#restore()} and {@link #poll()} from a loop of your own.
 *
 * <p>Every call is safe from any thread, or throws: state, {@code loop}, {@code poll} and {@code checkpoint} take one
 * thread at a time.
 */
public interface Job extends AutoCloseable {
    /** One step of {@link #loop(long, Step) loop}. */
    @FunctionalInterface
    interface Step {
        /** Advances the declared state by the step with this number, counted from 0. */
        void run(long step) throws IOException;
    }

    /** Holds off suspension, stopping and saving until it is closed. */
    interface CriticalSection extends AutoCloseable {
        @Override
        void close();
    }

    /** The command line, without {@code --device N} and {@code --api-version V}. */
    List<String> arguments();

    /** The path behind a logical file name. For a result that the app has written, it has the new contents. */
    Path resolve(String logicalName);

    /**
     * The path of an input file. If it is asked for before the state is restored, a checkpoint made from other
     * contents is not used. It keeps its contents until the job has finished, even if it is an output too.
     *
     * @throws BatonException if there is no such file
     */
    Path input(String logicalName);

    /** An output file that is written whole. For one that grows, see {@link State#appended}. */
    Output output(String logicalName);

    /** What survives a restart. */
    State state();

    /** The assigned GPU, on the API that its first program is written for. No GPU code is loaded until it is used. */
    Device device();

    /** The assigned GPU, on this API only. */
    Device device(Api api);

    /** The BOINC client: what it says of the job and the host, and what can be sent to it. */
    Client client();

    /**
     * Restores the state and runs the steps that remain. Suspending, quitting, progress and checkpoints happen between
     * steps. A job has one loop.
     *
     * <p>Code before the loop runs on every start and sees the initial state. Code after it runs only when every
     * step is done.
     *
     * @throws JobStopped after saving, if the job must stop
     */
    default void loop(long steps, Step step) {
        loop(Phase.steps(steps, step));
    }

    /** The same for phases, which run one after the other. A restart goes on in the phase that was saved. */
    void loop(Phase... phases);

    /** A loop of one {@link Phase#range}. */
    default void range(long first, long last, Phase.Slice slice) {
        loop(Phase.range(first, last, slice));
    }

    /**
     * Runs steps that every start needs before its loop, such as filling a table. Between them the job can be
     * suspended and stopped. Nothing is saved.
     *
     * @throws JobStopped if the job must stop
     */
    void setUp(long steps, Step step);

    /**
     * Says that the declared state is consistent now. Saves it if that is due, and waits while the job is suspended.
     * It costs a few nanoseconds otherwise. After a failed {@link State#check}, it returns with the state rolled back.
     *
     * @return false if the job must stop: the state is saved, and the app should return without finishing
     */
    boolean poll();

    /** Whether {@link #poll()} has something to do. Worker threads can use it to know when to meet. */
    boolean pollWanted();

    /** Waits while the job is suspended, and saves nothing. For worker threads, which then carry on to their next meeting. */
    void awaitResume();

    /**
     * Saves the state now, and returns once it is durable. Not for use inside a step of {@link #loop(long, Step) loop}, or after it.
     * After a failed {@link State#check}, it returns with the state rolled back.
     *
     * @throws IOException if it could not be written; the previous checkpoint is kept
     */
    void checkpoint() throws IOException;

    /** Saves no more often than this, even if the volunteer's preferences ask for it. */
    void minCheckpointPeriod(Duration period);

    /** Opens a critical section. They nest, and one in any thread counts. */
    CriticalSection critical();

    /** Reports the fraction done, from 0 to 1. A loop does this by itself, and only {@link Phase#until} listens. */
    void progress(double fraction);

    /** The fraction done, as last reported. */
    double progress();

    /** The CPU time of this task, over all its starts. */
    Duration cpuTime();

    /** The time for which this task has run, over all its starts, without suspensions. */
    Duration elapsedTime();

    /** How many threads the client expects the app to keep busy: at least 1. With no client, all the cores. */
    int cpuCount();

    /** Writes a line to the log that the project receives. */
    void log(String line);

    /** Marks the work as done. The client is told when the job closes. {@link Baton#run} does this by itself. */
    void finish();

    /** Marks the work as done, with a message for the volunteer. */
    void finish(Message message);

    /**
     * Fails the job with an exit status from 1 to 255. This method does not return.
     *
     * @throws BatonException always
     */
    void fail(int status, Message message);

    /**
     * Asks the client to start the job again later, from its last checkpoint. This method does not return.
     *
     * @throws JobStopped always
     */
    void postpone(Duration delay, Message reason);

    /**
     * Releases the device and tells the client how the job ended. It does not exit the JVM.
     *
     * @throws BatonException if the job failed, or was neither finished nor stopped
     * @throws JobStopped if the job is postponed
     */
    @Override
    void close();
}
