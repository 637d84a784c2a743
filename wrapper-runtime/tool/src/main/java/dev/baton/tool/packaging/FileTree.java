package dev.baton.tool.packaging;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Lists what goes into an archive. */
final class FileTree {
    private FileTree() {}

    /** The files below a directory, by their paths from it with forward slashes. Links are followed. */
    static Map<String, Path> filesBelow(Path directory) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        Files.walkFileTree(
                directory, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                        String name = directory.relativize(file).toString().replace('\\', '/');
                        // The walk shows a link only if it cannot follow it. Editors leave hidden ones as locks.
                        if (attributes.isSymbolicLink() && !("/" + name).contains("/.")) {
                            throw new NoSuchFileException(file.toString(), null, "the link leads nowhere");
                        } else if (attributes.isRegularFile()) {
                            files.put(name, file);
                        }
                        return FileVisitResult.CONTINUE;
                    }
                });
        return files;
    }
}
