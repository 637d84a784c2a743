package dev.baton.shims.os;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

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
            Object handler = Proxy.newProxyInstance(
                    Signals.class.getClassLoader(), new Class<?>[] {handlerType}, (proxy, method, arguments) -> {
                        if (method.getDeclaringClass() == Object.class) {
                            return method.invoke(action, arguments);
                        }
                        action.run();
                        return null;
                    });
            Method handle = signal.getMethod("handle", signal, handlerType);
            for (String name : names) {
                handle.invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("signals cannot be handled: the JVM needs jdk.unsupported, and no -Xrs", e);
        }
    }
}
