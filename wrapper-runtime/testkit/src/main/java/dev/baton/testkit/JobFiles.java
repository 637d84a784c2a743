package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a client keeps on disk for one job: its slot, the links to the project directory, and {@code init_data.xml}. */
final class JobFiles {
    final Slot slot;
    final Path project;
    private final Map<String, String> initData = new LinkedHashMap<>();
    private final Map<String, String> links = new HashMap<>();

    /** The links made since the last start. */
    private final Map<String, Path> newLinks = new HashMap<>();

    /** The links that led to no file when the job was started. */
    private final Map<String, Path> outputs = new HashMap<>();

    JobFiles(Path directory, int slotNumber, long clientPid) throws IOException {
        slot = new Slot(Files.createDirectories(directory.resolve("slots/" + slotNumber))
                .toRealPath());
        project = Files.createDirectories(directory.resolve("projects/test")).toRealPath();
        set("major_version", 8);
        set("minor_version", 2);
        set("release", 0);
        set("client_pid", clientPid);
        set("project_dir", project);
        set("wu_name", "workunit_" + slotNumber);
        set("checkpoint_period", 1);
        set("fraction_done_start", 0);
        set("fraction_done_end", 1);
    }

    void set(String element, Object value) {
        initData.put(element, value.toString());
    }

    /** An element's number; 0 if it is not set. */
    long number(String element) {
        return (long) Double.parseDouble(initData.getOrDefault(element, "0"));
    }

    /** Returns the file behind the new link. */
    Path link(String logicalName) throws IOException {
        String physical = slot.directory().getFileName() + "_" + logicalName;
        links.put(logicalName, "<soft_link>../../projects/test/" + physical + "</soft_link>\n");
        Files.writeString(slot.file(logicalName), links.get(logicalName));
        newLinks.put(logicalName, project.resolve(physical));
        return project.resolve(physical);
    }

    /** Forgets a postponement. Only a client before 8.2 makes missing links again. */
    void prepareStart() throws IOException {
        Files.deleteIfExists(slot.file(Slot.TEMPORARY_EXIT));
        boolean relinks = 100 * number("major_version") + number("minor_version") < 802;
        for (Map.Entry<String, String> link : links.entrySet()) {
            if (relinks && !Disk.exists(slot.file(link.getKey()))) {
                Files.writeString(slot.file(link.getKey()), link.getValue());
            }
        }
        for (Map.Entry<String, Path> link : newLinks.entrySet()) {
            if (!Disk.exists(link.getValue())) {
                outputs.put(link.getKey(), link.getValue());
            }
        }
        newLinks.clear();
    }

    List<Path> outputs() {
        return List.copyOf(outputs.values());
    }

    /** An output that is missing because the job wrote it in the slot, in its link's place. */
    Optional<String> outputOverItsLink() throws IOException {
        for (Map.Entry<String, Path> output : outputs.entrySet()) {
            String name = output.getKey();
            if (!Disk.exists(output.getValue())
                    && Disk.exists(slot.file(name))
                    && slot.physicalName(name).equals(name)) {
                return Optional.of(name);
            }
        }
        return Optional.empty();
    }

    void writeInitData(Map<String, String> ofConnection, Place place) throws IOException {
        Map<String, String> fields = new LinkedHashMap<>(ofConnection);
        fields.putAll(initData);
        fields.putAll(place.initData());
        StringBuilder text = new StringBuilder("<app_init_data>\n");
        fields.forEach((name, value) -> text.append("<" + name + ">" + value + "</" + name + ">\n"));
        Durable.publish(slot.file(Slot.INIT_DATA), (text + "</app_init_data>\n").getBytes(UTF_8));
    }
}
