package dev.baton.testkit;

import dev.baton.engine.io.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts an app that is not packaged with the heap, and in as little address space, as its package would have. */
final class AppJvm {
    /** Unlike {@code -Xmx}, this gives way to any size that the test adds. */
    private static final String HEAP = "-XX:ErgoHeapSizeLimit=";

    /** System properties: jars to put in front of the class path, and a class archive that was made from them. */
    private static final String SHARED_JARS = "baton.testkit.jars";

    private static final String CLASS_ARCHIVE = "baton.testkit.archive";

    /** A system property: a folder with Baton's native libraries, which then need no unpacking. */
    private static final String LIBRARIES = "baton.testkit.libraries";

    private AppJvm() {}

    static List<String> command(Path directory, Class<?> main, String... arguments) throws IOException {
        Path natives = Files.createTempDirectory(Files.createDirectories(directory), "natives")
                .toAbsolutePath();
        // A library that a kill left half unpacked would crash the next JVM, unless each start has its own name for it.
        List<String> command = new ArrayList<>(List.of(
                Jvm.java().toString(),
                "-Djava.io.tmpdir=" + natives,
                "-Djna.tmpdir=" + natives,
                "-DuniqueLibaryNames=true",
                HEAP + Jvm.USUAL_APP_HEAP,
                "-XX:MaxRAMPercentage=100"));
        command.addAll(Jvm.MODEST_APP);
        command.addAll(Jvm.arguments(main));
        shortenStart(command);
        command.addAll(List.of(arguments));
        return command;
    }

    /** Baton's own tests start hundreds of apps. They halve the cost of that in the way that a package does. */
    private static void shortenStart(List<String> command) {
        int classPath = command.indexOf("-cp") + 1;
        if (classPath > 0 && System.getProperty(CLASS_ARCHIVE) != null) {
            command.set(classPath, System.getProperty(SHARED_JARS) + File.pathSeparator + command.get(classPath));
            command.addAll(
                    1,
                    List.of(
                            "-XX:SharedArchiveFile=" + System.getProperty(CLASS_ARCHIVE),
                            "-Djava.library.path=" + System.getProperty(LIBRARIES),
                            "-Djna.nosys=false"));
        }
    }

    /** Gives a command from {@link #command} the workunit's heap, and returns whether it is such a command. */
    static boolean fitHeap(List<String> command, long memoryBound) {
        int at = command.indexOf(HEAP + Jvm.USUAL_APP_HEAP);
        if (at >= 0 && memoryBound > 0) {
            command.set(at, HEAP + Math.max(Jvm.LEAST_APP_HEAP, memoryBound));
        }
        return at >= 0;
    }
}
