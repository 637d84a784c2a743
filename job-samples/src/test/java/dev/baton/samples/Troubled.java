package dev.baton.samples;

import com.sun.jna.Function;
import com.sun.jna.Native;
import dev.baton.Baton;

/** A linked app for Windows that ends in the way that its argument names. */
public final class Troubled {
    private Troubled() {}

    public static void main(String[] args) {
        switch (args[0]) {
            case "exit" -> System.exit(3);
            case "throw" -> throw new IllegalArgumentException("a bad argument");
            // The status with which the JVM's own handler answers a shutdown.
            case "terminated" -> System.exit(143);
            default -> {}
        }
        Baton.run(args, job -> {
            switch (args[0]) {
                case "abort" -> Function.getFunction("ucrtbase", "abort").invoke(new Object[0]);
                case "crash" -> {
                    // A thread that the JVM does not know starts at an address with no code.
                    Function.getFunction("kernel32", "CreateThread").invoke(new Object[] {0L, 0L, 8L, 0L, 0, 0L});
                    Thread.sleep(Long.MAX_VALUE);
                }
                default -> {}
            }
            job.output("found.txt")
                    .write(Runtime.getRuntime().maxMemory() + " "
                            + Native.class.getPackage().getSpecificationVersion());
        });
    }
}
