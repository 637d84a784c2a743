package dev.baton.gpucheck;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.Device;
import dev.baton.Job;
import dev.baton.Source;
import dev.baton.engine.job.LinkedRuntime;
import dev.baton.spi.JobRuntime;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;

/**
 * Baton's runtime, except that where {@link #API} is set it insists on that API and offers each program as PTX too. So
 * the examples run unchanged on CUDA. OpenCL is offered the PTX
 * as well, because a checkpoint belongs to its set of sources.
 */
public final class WithPtx implements JobRuntime {
    static final String API = "GPU_CHECK_API";
    static final String FOLDER = "GPU_CHECK_PTX";

    private final JobRuntime runtime = new LinkedRuntime();

    @Override
    public Job open(List<String> arguments) {
        return runtime.open(arguments);
    }

    @Override
    public void run(List<String> arguments, Baton.App app) {
        String api = System.getenv(API);
        runtime.run(
                arguments,
                api == null
                        ? app
                        : job -> {
                            job.device(Api.valueOf(api));
                            app.run(offering(Job.class, job));
                        });
    }

    private static <T> T offering(Class<T> type, T target) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("compile") && ((Source[]) arguments[1]).length == 0) {
                String name = Path.of(((Source) arguments[0]).name()).getFileName() + ".ptx";
                arguments[1] = new Source[] {Source.file(Path.of(System.getenv(FOLDER), name))};
            }
            try {
                Object result = method.invoke(target, arguments);
                return result instanceof Device device ? offering(Device.class, device) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
