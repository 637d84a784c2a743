package dev.baton.tool.rehearsal;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.testkit.StandInClient;
import dev.baton.tool.packaging.AppFile;
import dev.baton.tool.packaging.JobFolder;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The job that is rehearsed, with its app.
 *
 * @param command what to start, if the folder's files are not an app version
 * @param version a packaged app version
 * @param bounds elements of {@code init_data.xml}, such as {@code rsc_disk_bound}
 * @param swap the bytes of swap that the client sees, if not its default
 */
public record Workunit(
        JobFolder folder, List<String> command, Optional<Path> version, Map<String, Long> bounds, OptionalLong swap) {
    /** Sets it up in a new data directory. */
    StandInClient install(Path directory) throws IOException {
        StandInClient client = version.isPresent()
                ? AppVersion.install(version.get(), directory, 0, command)
                : new StandInClient(directory, 0, command);
        bounds.forEach(client::set);
        swap.ifPresent(client::swap);
        List<AppFile> files = new ArrayList<>(folder.files());
        files.addAll(folder.inputs());
        for (AppFile file : files) {
            if (!Disk.exists(file.source())) {
                throw new BatonException("a rehearsal needs a sample of the input " + file.source());
            }
            String physical = file.logicalName().replace('/', '_');
            Durable.copyTree(file.source().toRealPath(), client.project().resolve(physical));
            AppVersion.place(client, file.logicalName(), physical, file.copied());
        }
        for (Map.Entry<String, Boolean> output : folder.outputs().entrySet()) {
            if (!output.getValue() && !isInput(output.getKey())) {
                client.output(output.getKey());
            }
        }
        return client;
    }

    /** A file that is updated in place has one link, which leads to its input. */
    private boolean isInput(String name) {
        return folder.inputs().stream().anyMatch(file -> file.logicalName().equals(name));
    }

    /** Whether a new file in the slot is working state, which may differ from run to run. */
    boolean isScratch(String name) {
        return folder.job().stream()
                .flatMap(job -> job.processes().stream())
                .anyMatch(task -> List.of(task.checkpointFile(), task.fractionFile(), task.stderr())
                                .contains(name)
                        || task.deviceFiles().stream()
                                .anyMatch(pattern -> FileSystems.getDefault()
                                        .getPathMatcher("glob:" + pattern)
                                        .matches(Path.of(name))));
    }
}
