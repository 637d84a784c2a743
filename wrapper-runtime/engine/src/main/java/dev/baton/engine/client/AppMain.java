package dev.baton.engine.client;

import dev.baton.engine.io.Log;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Optional;

/**
 * What a launcher starts for a linked app. The {@link LaunchGuard} excuses any exit, but an app that calls
 * {@code System.exit} or throws from its {@code main} means it, and would do the same on every computer.
 */
public final class AppMain {
    /** The system property that names the app's own main class. */
    public static final String PROPERTY = "baton.main.class";

    private static volatile boolean computerIsToBlame;

    private AppMain() {}

    /** Runs the app's {@code main}, and lets out what it throws. */
    public static void main(String[] args) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread("baton-shutdown") {
            @Override
            public void run() {
                onOrderlyExit();
            }
        });
        if (System.getProperty(LaunchGuard.SAVED_OUTPUT) != null) {
            // The client discards what the app prints, so it must not reach the log meanwhile.
            System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, Charset.defaultCharset()));
        }
        try {
            callMain(Class.forName(System.getProperty(PROPERTY)), args);
        } catch (InvocationTargetException | ExceptionInInitializerError e) {
            Throwable problem = e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
            computerIsToBlame = Causes.ofTheComputer(problem).isPresent();
            throw problem;
        }
    }

    /** From Java 25 on, a {@code main} may lack its parameter, {@code public} and {@code static}. */
    private static void callMain(Class<?> type, String[] args) throws ReflectiveOperationException {
        Method main = findMain(type, String[].class)
                .or(() -> findMain(type))
                .orElseThrow(() -> new NoSuchMethodException(type.getName() + " has no main method"));
        main.setAccessible(true);
        Object instance = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
    }

    private static Optional<Method> findMain(Class<?> type, Class<?>... parameters) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals("main") && Arrays.equals(method.getParameterTypes(), parameters)) {
                    return Optional.of(method);
                }
            }
        }
        return Optional.empty();
    }

    private static void onOrderlyExit() {
        if (computerIsToBlame || LaunchGuard.isReleased() || endsBySignal()) {
            return;
        }
        try {
            LaunchGuard.withdraw(Slot.current(), Log.standard(Optional.empty()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Until the app opens its job, the JDK's own handler answers TERM, by running the shutdown hooks. */
    private static boolean endsBySignal() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                if (frame.getClassName().startsWith("java.lang.Terminator")) {
                    return true;
                }
            }
        }
        return false;
    }
}
