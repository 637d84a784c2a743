package dev.baton;

import dev.baton.spi.JobRuntime;
import java.util.List;
import java.util.ServiceLoader;

/**
 * The way into a BOINC job. With no client, the same app runs on its own in the current directory.
 *
 * <pre>{@code
 * Baton.run(args, job -> {
 *     var cells = job.state().floats("cells", N, i -> i);
 *     var decay = job.device().compile(Source.resource("decay.cl")).kernel("decay").over(N).with(cells);
 *     job.loop(STEPS, step -> decay.launch());
 *     job.output("cells.bin").write(cells);
 * });
 * }</pre>
 */
public final class Baton {
    private Baton() {}

    /** A science app. */
    @FunctionalInterface
    public interface App {
        /** Does the work. Returning finishes the job, and an exception fails it with its stack trace. */
        void run(Job job) throws Exception;
    }

    /**
     * Runs the app, tells the client how it ended, and exits the JVM. An exception that ends any thread which the app
     * started fails the job. This method does not return.
     */
    public static void run(String[] args, App app) {
        runtime().run(List.of(args), app);
    }

    /**
     * Opens the job for an app that owns its {@code main}. Call {@link Job#finish()} when the work is done, close
     * the job, and let the JVM exit. Under a client, a job that has finished already ends the process here, with success.
     *
     * @throws JobStopped if the job cannot start now, because another process holds the slot
     */
    public static Job open(String[] args) {
        return runtime().open(List.of(args));
    }

    private static JobRuntime runtime() {
        return ServiceLoader.load(JobRuntime.class, Baton.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new BatonException("dev.baton:wrapper-runtime is not on the class path"));
    }
}
