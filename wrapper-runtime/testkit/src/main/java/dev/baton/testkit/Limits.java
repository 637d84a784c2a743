package dev.baton.testkit;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The limits that a client holds one start of a job to: its disk bound, and the swap that its virtual size must fit in.
 *
 * @see StandInClient#swap
 */
final class Limits {
    /** BOINC's exit status for a job that has passed its disk bound. */
    private static final int DISK_LIMIT_EXCEEDED = 196;

    /** BOINC's exit status for a job that needs more memory than it may have. */
    private static final int MEM_LIMIT_EXCEEDED = 198;

    private static final long USUAL_SWAP = 2L << 30;
    private static final double ALLOWED_SHARE = 0.75;

    static final long LOOK_MILLIS = 200;

    /** A client measures the disk every five minutes, so a job that makes room within five seconds is let off. */
    static final int DISK_LOOKS = 25;

    /** A process that is about to run a program is a copy of its parent for a moment, which a client would hardly see. */
    private static final int SIZE_LOOKS = 3;

    /** What a GPU driver reserves is not the app's doing, and a Windows program's size is not counted at all. */
    private static final List<String> NOT_THE_APPS_DOING = List.of("/libOpenCL.so", "/libcuda.so", "/wine/");

    /** Why a client gives a job up, and the status that it reports. */
    record Breach(int status, String reason) {}

    private final Platform platform;
    private final Path slot;
    private final List<Path> outputs;
    private final long diskBound;
    private final OptionalLong swap;
    private final long virtualLimit;
    private int looksOverSize;
    private int looksOverDisk;

    Limits(Platform platform, JobFiles files, OptionalLong swap) {
        this.platform = platform;
        this.swap = swap;
        slot = files.slot.directory();
        outputs = files.outputs();
        diskBound = files.number("rsc_disk_bound");
        virtualLimit = (long) (ALLOWED_SHARE * swap.orElse(USUAL_SWAP))
                + (swap.isEmpty() ? files.number("rsc_memory_bound") : 0);
    }

    /** One of the looks at a job that is running. */
    Optional<Breach> look(ProcessHandle job) throws IOException {
        Optional<Breach> disk = checkDisk();
        looksOverDisk = disk.isPresent() ? looksOverDisk + 1 : 0;
        return looksOverDisk >= DISK_LOOKS ? disk : checkVirtualSize(job);
    }

    Optional<Breach> checkDisk() throws IOException {
        long used = diskBound > 0 ? diskUse(slot, outputs) : 0;
        return used <= diskBound
                ? Optional.empty()
                : Optional.of(new Breach(
                        DISK_LIMIT_EXCEEDED,
                        "the client aborted the job: it uses " + Text.size(used)
                                + " of disk, and its rsc_disk_bound is " + Text.size(diskBound)));
    }

    private Optional<Breach> checkVirtualSize(ProcessHandle job) throws IOException {
        if (virtualLimit == 0) {
            return Optional.empty();
        }
        long size = 0;
        for (long pid : platform.withDescendants(job)) {
            size += virtualSize(pid);
        }
        looksOverSize = size > virtualLimit ? looksOverSize + 1 : 0;
        return looksOverSize < SIZE_LOOKS
                ? Optional.empty()
                : Optional.of(new Breach(
                        MEM_LIMIT_EXCEEDED,
                        "client 8.2.15 would stop the job for good: its virtual size is " + Text.size(size)
                                + ", and the computer's swap allows " + Text.size(virtualLimit)));
    }

    private long virtualSize(long pid) throws IOException {
        long size = platform.virtualSize(pid);
        return swap.isEmpty() && platform.hasLoaded(pid, NOT_THE_APPS_DOING) ? 0 : size;
    }

    /** As a client counts it: the plain files in the slot that it can reach, and the outputs. */
    static long diskUse(Path slot, List<Path> outputs) throws IOException {
        long[] total = {0};
        Files.walkFileTree(slot, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes found) {
                total[0] += found.isRegularFile() ? found.size() : 0;
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException problem) throws IOException {
                // It has gone, may not be read, or on Windows is just being deleted.
                if (problem instanceof FileSystemException) {
                    return FileVisitResult.CONTINUE;
                }
                throw problem;
            }
        });
        for (Path output : outputs) {
            total[0] += Disk.attributes(output).map(BasicFileAttributes::size).orElse(0L);
        }
        return total[0];
    }
}
