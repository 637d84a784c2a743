package dev.baton.engine.client;

import dev.baton.BatonException;
import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceRequest;
import dev.baton.device.DeviceRule;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** What a job has been given: its command line, its device, and all that {@code init_data.xml} says. */
public final class JobInfo {
    private final Slot slot;
    private final Log log;
    private final Arguments arguments;
    private final Assignment assignment;
    private final boolean standalone;
    private volatile InitData initData;
    private String readAt = "";

    public JobInfo(Slot slot, Log log, InitData initData, List<String> commandLine, boolean standalone) {
        this.slot = slot;
        this.log = log;
        this.initData = initData;
        this.standalone = standalone;
        arguments = Arguments.parse(commandLine);
        assignment = DeviceRule.assignment(
                new DeviceRequest(arguments.apiVersion(), initData, !standalone, arguments.all()));
    }

    /** The file as it was last read. */
    public InitData initData() {
        return initData;
    }

    /** Reads the file again if it has changed. The client rewrites it for new project preferences, and does not say so. */
    public synchronized InitData refresh() {
        try {
            Optional<BasicFileAttributes> file = Disk.attributes(slot.file(Slot.INIT_DATA));
            String stamp = file.isEmpty()
                    ? readAt
                    : file.get().lastModifiedTime().to(TimeUnit.NANOSECONDS) + " "
                            + file.get().size();
            Optional<InitData> data = stamp.equals(readAt) ? Optional.empty() : InitDataFile.readIfWhole(slot);
            if (data.isPresent()) {
                log.hide(InitDataFile.secrets(data.get()));
                initData = data.get();
                readAt = stamp;
            }
        } catch (IOException | BatonException e) {
            log.warning("the new init_data.xml cannot be read, so the old one stays for now: " + e.getMessage());
        }
        return initData;
    }

    public Arguments arguments() {
        return arguments;
    }

    public Assignment assignment() {
        return assignment;
    }

    /** Whether the job runs with no client. */
    public boolean standalone() {
        return standalone;
    }

    /** The name of this computer's copy of the workunit; empty if it is not given. */
    public String result() {
        return initData.text("result_name").orElse("");
    }

    public Optional<Path> projectDirectory() {
        Optional<String> name = initData.text("project_dir");
        return name.isPresent() ? Optional.of(slot.file(name.get())) : Optional.empty();
    }

    /** How many cores the job may keep busy. */
    public int cores() {
        double assigned = initData.number("ncpus", 0);
        int all = Runtime.getRuntime().availableProcessors();
        return assigned > 0 ? (int) Math.max(1, Math.round(assigned)) : standalone ? all : 1;
    }
}
