package dev.baton.engine.job;

import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The contents of a job's input files, as short names. A file is read again only if it has been touched. */
final class Inputs {
    private static final String KIND = "inputs";

    private final Path memo;
    private final Map<String, Path> files = new TreeMap<>();

    Inputs(Path memo) {
        this.memo = memo;
    }

    synchronized void add(String logicalName, Path file) {
        files.put(logicalName, file);
    }

    synchronized String digest() throws IOException {
        Header known = Header.read(memo, KIND).orElseGet(Header::new);
        List<String> names = new ArrayList<>();
        boolean learnt = false;
        for (Map.Entry<String, Path> file : files.entrySet()) {
            String key = file.getKey() + " " + Platform.current().stamp(file.getValue());
            if (!known.has(key) && Files.isRegularFile(file.getValue())) {
                try (FileChannel channel = FileChannel.open(file.getValue())) {
                    known.put(
                            key,
                            channel.size() + " "
                                    + Durable.checksum(channel, channel.size()).getValue());
                }
                learnt = true;
            }
            names.add(file.getKey() + " " + known.text(key));
        }
        if (learnt) {
            Durable.directory(Durable.directoryOf(memo));
            Durable.publish(memo, known.encode(KIND));
        }
        return Text.digest(names);
    }
}
