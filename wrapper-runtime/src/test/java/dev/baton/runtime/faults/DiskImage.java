package dev.baton.runtime.faults;

import dev.baton.runtime.NativeTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An ext4 file system in a file, whose power can be cut. It needs root. */
final class DiskImage implements AutoCloseable {
    private final Path image;
    private final Path mountPoint;

    DiskImage(Path directory) throws IOException {
        image = directory.resolve("image");
        mountPoint = Files.createDirectory(directory.resolve("mounted")).toRealPath();
        Programs.run("mkfs.ext4", "-q", "-F", image, "600M");
        mount();
    }

    static boolean available() {
        return Files.isWritable(Path.of("/dev/loop-control")) && NativeTools.installed("mkfs.ext4");
    }

    Path root() {
        return mountPoint;
    }

    /** From now on nothing reaches the image, and every file call fails. */
    void cutPower() throws IOException {
        Programs.run(Programs.tool("cut_power"), mountPoint);
    }

    /** Comes back with only what had reached the image. */
    void reboot() throws IOException {
        close();
        mount();
    }

    /** The journal is written every second, so that a cut finds names that are durable while their contents are not. */
    private void mount() throws IOException {
        Programs.run("mount", "-o", "loop,commit=1", image, mountPoint);
    }

    /** Processes that were just killed keep the file system busy for a moment. */
    @Override
    public void close() throws IOException {
        Programs.run(
                "sh",
                "-c",
                "for try in $(seq 1200); do umount \"$0\" 2>/dev/null && exit; sleep 0.05; done; umount \"$0\"",
                mountPoint);
    }
}
