package dev.baton.tool.rehearsal;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.xml.XmlDocument;
import dev.baton.engine.xml.XmlNode;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A directory with a {@code version.xml}, as a client would install it. */
public final class AppVersion {
    private AppVersion() {}

    /** Copies its files to the project directory, unless they are there, and returns a client for it in that slot. */
    public static StandInClient install(Path version, Path dataDirectory, int slot, List<String> arguments)
            throws IOException {
        List<Map<String, String>> files =
                XmlDocument.parse("version.xml", Files.readString(version.resolve("version.xml")))
                        .root()
                        .children()
                        .stream()
                        .filter(node -> node.name().equals("file"))
                        .map(node -> node.children().stream()
                                .collect(Collectors.toMap(XmlNode::name, XmlNode::text, (first, last) -> last)))
                        .toList();
        String main = files.stream()
                .filter(file -> file.containsKey("main_program"))
                .map(file -> file.getOrDefault("physical_name", ""))
                .findFirst()
                .orElseThrow(() -> new BatonException("version.xml has no main program"));
        List<String> command = new ArrayList<>(List.of(dataDirectory
                .resolve("projects/test")
                .resolve(main)
                .toAbsolutePath()
                .toString()));
        command.addAll(arguments);
        StandInClient client = new StandInClient(dataDirectory, slot, command);
        for (Map<String, String> file : files) {
            String physical = file.getOrDefault("physical_name", "");
            if (!Disk.exists(client.project().resolve(physical))) {
                Durable.copyTree(version.resolve(physical), client.project().resolve(physical));
            }
            if (!physical.equals(main)) {
                place(client, file.getOrDefault("logical_name", physical), physical, file.containsKey("copy_file"));
            }
        }
        return client;
    }

    /** Gives a file of the project directory its logical name in the slot. */
    static void place(StandInClient client, String logicalName, String physicalName, boolean copied)
            throws IOException {
        Path inSlot = client.slot().resolve(logicalName);
        Files.createDirectories(Durable.directoryOf(inSlot));
        if (copied) {
            Durable.copyTree(client.project().resolve(physicalName), inSlot);
        } else {
            Files.writeString(inSlot, "<soft_link>../../projects/test/" + physicalName + "</soft_link>\n");
        }
    }
}
