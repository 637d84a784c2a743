package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Durable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;

/** The directory that a job runs in. */
public record Slot(Path directory) {
    public static final String INIT_DATA = "init_data.xml";
    public static final String FINISH_FILE = "boinc_finish_called";
    public static final String TEMPORARY_EXIT = "boinc_temporary_exit";
    public static final String STARTING = "baton_starting";
    public static final String MAPPED_FILE = "boinc_mmap_file";
    public static final String LOG = "stderr.txt";
    public static final String STATE = "baton_state";

    private static final String LINK_START = "<soft_link>";
    private static final int MAX_LINK = 8192;

    public Slot {
        directory = directory.toAbsolutePath();
    }

    public static Slot current() {
        return new Slot(Path.of(""));
    }

    public Path file(String name) {
        return directory.resolve(name);
    }

    /** A file or directory among Baton's own. */
    public Path state(String name) {
        return directory.resolve(STATE).resolve(name);
    }

    /** What a soft link holds, or else the name itself. Behind a symbolic link, such text is only data. */
    public String physicalName(String logicalName) {
        Path file = file(logicalName);
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return logicalName;
        }
        try (InputStream stream = new FileInputStream(file.toFile())) {
            String text = new String(stream.readNBytes(MAX_LINK), UTF_8).stripLeading();
            int end = text.indexOf("</soft_link>");
            return text.startsWith(LINK_START) && end > 0
                    ? text.substring(LINK_START.length(), end).strip()
                    : logicalName;
        } catch (IOException e) {
            // A program can be executable without being readable.
            return logicalName;
        }
    }

    public Path resolve(String logicalName) {
        return file(physicalName(logicalName));
    }

    /** The file to replace when writing a logical name: behind a symbolic link too, even if it is not there yet. */
    public Path target(String logicalName) throws IOException {
        Path path = resolve(logicalName);
        for (int hops = 0; hops < 40 && Files.isSymbolicLink(path); hops++) {
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
        return path;
    }

    /**
     * Removes what a launcher leaves until Baton is running: a temporary exit, so that a signal or a fault in starting
     * the JVM is no error, and a mark that makes the next start check its runtime.
     */
    public void started() throws IOException {
        Durable.delete(file(TEMPORARY_EXIT));
        Durable.delete(file(STARTING));
    }

    /** Whether a name at the top of the slot is the client's or Baton's, and not the job's. */
    public static boolean isBookkeeping(String name) {
        return Set.of(
                                INIT_DATA,
                                FINISH_FILE,
                                TEMPORARY_EXIT,
                                STARTING,
                                MAPPED_FILE,
                                LOG,
                                STATE,
                                "boinc_lockfile",
                                "boinc_task_state.xml",
                                "boinc_setup_complete",
                                "wrapper_checkpoint.txt",
                                "initial_file_list",
                                "graphics_status.xml",
                                "trickle_up.xml")
                        .contains(name)
                || name.endsWith(".baton-tmp")
                || name.startsWith("trickle_down_")
                || name.startsWith("boinc_ufr_")
                || name.startsWith("boinc_ufs_");
    }
}
