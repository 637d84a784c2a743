package dev.baton.wrapper.recovery;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the input in the project directory that a file is a copy of, as it is for an input with {@code copy_file}. */
public final class ProjectFiles {
    private final Optional<Path> directory;
    private @Nullable Map<Long, List<Path>> bySize;

    public ProjectFiles(Optional<Path> directory) {
        this.directory = directory;
    }

    /** Another file with the same bytes, if there is one. */
    public Optional<Path> twinOf(Path file) throws IOException {
        for (Path other : bySize().getOrDefault(Files.size(file), List.of())) {
            try {
                if (!Files.isSameFile(file, other) && Files.mismatch(file, other) < 0) {
                    return Optional.of(other);
                }
            } catch (NoSuchFileException | AccessDeniedException anotherJobs) {
                // Other jobs' files come and go here, and need not be readable. None of those can serve.
            }
        }
        return Optional.empty();
    }

    private Map<Long, List<Path>> bySize() throws IOException {
        if (bySize == null) {
            Map<Long, List<Path>> index = new HashMap<>();
            for (Path file : directory.isPresent() ? Durable.list(directory.get()) : List.<Path>of()) {
                Optional<BasicFileAttributes> found = Disk.attributes(file, LinkOption.NOFOLLOW_LINKS);
                if (found.isPresent() && found.get().isRegularFile()) {
                    index.computeIfAbsent(found.get().size(), size -> new ArrayList<>())
                            .add(file);
                }
            }
            bySize = index;
        }
        return bySize;
    }
}
