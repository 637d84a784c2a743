package dev.baton.engine.job;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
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
    private final Platform platform;
    private final Log log;
    private final Map<String, Path> files = new TreeMap<>();

    Inputs(Path directory, Platform platform, Log log) {
        memo = directory.resolve(KIND);
        this.platform = platform;
        this.log = log;
    }

    synchronized void add(String logicalName, Path file) {
        files.put(logicalName, file);
    }

    /** Whether this file is one of the inputs, under whichever name. */
    synchronized boolean includes(Path file) throws IOException {
        for (Path input : Disk.exists(file) ? files.values() : List.<Path>of()) {
            if (Disk.exists(input) && Files.isSameFile(input, file)) {
                return true;
            }
        }
        return false;
    }

    synchronized String digest() throws IOException {
        Header known = files.isEmpty() ? new Header() : Header.read(memo, KIND).orElseGet(Header::new);
        List<String> names = new ArrayList<>();
        boolean learnt = false;
        for (Map.Entry<String, Path> file : files.entrySet()) {
            String key = file.getKey() + " " + platform.stampOf(file.getValue()).orElse("");
            if (!known.has(key) && Disk.isRegularFile(file.getValue())) {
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
            remember(known);
        }
        return Text.digest(names);
    }

    private void remember(Header known) {
        try {
            Durable.directory(Durable.directoryOf(memo));
            Durable.publish(memo, known.encode(KIND));
        } catch (IOException e) {
            log.warning("the next start will read the inputs again: " + Text.cause(e));
        }
    }
}
