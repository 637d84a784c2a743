package dev.baton.shims.os;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/**
 * Handlers for the signals that would otherwise make the JVM exit with an error status. The JDK's only API for them
 * is {@code sun.misc.Signal}, which cannot be named in source without a warning.
 */
public final class Signals {
    private Signals() {}

    /** Runs the action on each of these signals. One that was ignored when the JVM started stays ignored. */
    public static void handle(Runnable action, String... names) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = handlerThatRuns(action, signal, handlerType);
            Method handle = signal.getMethod("handle", signal, handlerType);
            for (String name : names) {
                handle.invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("signals cannot be handled: the JVM needs jdk.unsupported, and no -Xrs", e);
        }
    }

    /** What {@code signal -> action.run()} compiles to. A {@code Proxy} would add a tenth to each start. */
    private static Object handlerThatRuns(Runnable action, Class<?> signal, Class<?> handlerType)
            throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType handle = MethodType.methodType(void.class, signal);
        MethodHandle body = lookup.findStatic(
                Signals.class, "run", MethodType.methodType(void.class, Runnable.class, Object.class));
        try {
            return (Object) LambdaMetafactory.metafactory(
                            lookup, "handle", MethodType.methodType(handlerType, Runnable.class), handle, body, handle)
                    .getTarget()
                    .invoke(action);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new ReflectiveOperationException(e);
        }
    }

    @SuppressWarnings("unused")
    private static void run(Runnable action, Object signal) {
        action.run();
    }
}
