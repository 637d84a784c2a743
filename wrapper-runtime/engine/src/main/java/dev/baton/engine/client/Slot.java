package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.Set;

/** The directory that a job runs in. */
public record Slot(Path directory) {
    public static final String INIT_DATA = "init_data.xml";
    public static final String FINISH_FILE = "boinc_finish_called";
    public static final String TEMPORARY_EXIT = "boinc_temporary_exit";
    /** Disk space that is held for the last word to the client, which must get out on a full disk too. */
    static final String RESERVE = "baton_reserve";

    public static final String MAPPED_FILE = "boinc_mmap_file";
    public static final String LOG = "stderr.txt";
    public static final String STATE = "baton_state";

    /** Ends the name of a result that waits beside the file which it will replace. */
    public static final String STAGED_ENDING = ".baton-new";

    private static final String LINK_START = "<soft_link>";
    private static final int MAX_LINK = 8192;

    private static final Set<String> BOOKKEEPING = Set.of(
            INIT_DATA,
            FINISH_FILE,
            TEMPORARY_EXIT,
            LaunchGuard.STARTING,
            LaunchGuard.CRASH_REPORT,
            LaunchGuard.LARGE_HEAP,
            RESERVE,
            MAPPED_FILE,
            LOG,
            STATE,
            "boinc_lockfile",
            "boinc_task_state.xml",
            "boinc_setup_complete",
            "wrapper_checkpoint.txt",
            "initial_file_list",
            "graphics_status.xml",
            "trickle_up.xml");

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

    /**
     * What a soft link holds, or else the name itself. Behind a symbolic link, such text is only data.
     *
     * @throws UncheckedIOException if it cannot be told whether the file is a link
     */
    public String physicalName(String logicalName) {
        try {
            String text = linkText(file(logicalName)).stripLeading();
            int end = text.indexOf("</soft_link>");
            return text.startsWith(LINK_START) && end > 0
                    ? text.substring(LINK_START.length(), end).strip()
                    : logicalName;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The text of a file that could be a soft link; empty for any other. */
    private static String linkText(Path file) throws IOException {
        Optional<BasicFileAttributes> found = Disk.attributes(file, LinkOption.NOFOLLOW_LINKS);
        if (found.isEmpty() || !found.get().isRegularFile() || found.get().size() > MAX_LINK) {
            return "";
        }
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (AccessDeniedException e) {
            // A program can be executable without being readable. The client's links are never so.
            if (Files.isExecutable(file) && !Files.isReadable(file)) {
                return "";
            }
            throw e;
        }
    }

    /** The file behind a logical name. It throws as {@link #physicalName} does. */
    public Path resolve(String logicalName) {
        return file(physicalName(logicalName));
    }

    /** The file to replace when writing a logical name: behind a symbolic link too, even if it is not there yet. */
    public Path target(String logicalName) throws IOException {
        Path path = resolve(logicalName);
        for (int hops = 0; hops < 40 && Disk.isSymbolicLink(path); hops++) {
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
        return path;
    }

    /** Whether a name at the top of the slot is the client's or Baton's, and not the job's. */
    public static boolean isBookkeeping(String name) {
        return BOOKKEEPING.contains(name)
                || name.endsWith(".baton-tmp")
                || name.endsWith(STAGED_ENDING)
                || name.startsWith("trickle_down_")
                || name.startsWith("boinc_ufr_")
                || name.startsWith("boinc_ufs_");
    }
}
