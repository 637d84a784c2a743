package dev.baton.wrapper.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.JobStopped;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.process.InputZips;
import dev.baton.wrapper.recovery.EarlierRun;
import dev.baton.wrapper.recovery.ProjectFiles;
import dev.baton.wrapper.zip.Zipper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A job's {@code unzip_input} and {@code zip_output}. */
record Zips(Slot slot, JobInfo info, Log log, Control control, Platform platform, JobSpec job) {
    /** Unpacks the inputs and lists the files that are not results. Returns where the zips can be found again. */
    List<String> unpack() throws IOException {
        long bound = info.initData().diskBound().orElse(Long.MAX_VALUE);
        List<Path> unpacked = job.unzip().isEmpty()
                ? List.of()
                : new InputZips(slot, log, platform, this::pause).unpack(job.unzip(), !info.standalone(), bound);
        List<String> lasting = new ArrayList<>();
        ProjectFiles project = new ProjectFiles(info.projectDirectory());
        for (Path zip : unpacked) {
            // A zip that the client copied into the slot is about to be deleted.
            boolean stays = info.standalone() || !zip.normalize().startsWith(slot.directory());
            if (stays || !job.processes().isEmpty()) {
                (stays ? Optional.of(zip) : project.twinOf(zip)).ifPresent(path -> lasting.add(path.toString()));
            }
        }
        // A list that is already in a user's folder is older than any result there.
        if (job.zip().isPresent() && !(info.standalone() && Disk.exists(list()))) {
            ByteArrayOutputStream names = new ByteArrayOutputStream();
            for (Path file : Durable.list(slot.directory())) {
                if (!job.unzip().contains(String.valueOf(file.getFileName()))) {
                    names.writeBytes(name(file));
                    names.write('\n');
                }
            }
            Durable.publish(list(), names.toByteArray());
        }
        return lasting;
    }

    /** Removes the zips, or the links to them, from the slot. With no client a zip may be the only copy, and stays. */
    void discardInputs() throws IOException {
        for (String name : info.standalone() ? List.<String>of() : job.unzip()) {
            Durable.delete(slot.file(name));
        }
    }

    /** With no client, deletes the zip that an earlier run in this folder made, as there are tasks to run again. */
    void discardEarlierOutput() throws IOException {
        if (info.standalone() && job.zip().isPresent() && Disk.exists(list())) {
            Durable.delete(slot.target(job.zip().get().name()));
        }
    }

    /** Zips the new files that match, unless the zip is there already. */
    void pack() throws IOException {
        if (job.zip().isEmpty() || Disk.exists(slot.target(job.zip().get().name()))) {
            return;
        }
        JobSpec.ZipOutput output = job.zip().get();
        // One character for each byte, as names need not be text.
        Set<String> initial = new HashSet<>(
                Disk.exists(list())
                        ? Files.readString(list(), ISO_8859_1).lines().toList()
                        : List.of());
        List<Path> files = new ArrayList<>();
        for (Path file : Durable.list(slot.directory())) {
            String name = String.valueOf(file.getFileName());
            if (output.patterns().stream()
                            .anyMatch(pattern -> pattern.matcher(name).find())
                    && !initial.contains(new String(name(file), ISO_8859_1))
                    && !job.unzip().contains(name)
                    && !name.equals(output.name())
                    && !Slot.isBookkeeping(name)
                    && Disk.isRegularFile(file)) {
                files.add(file);
            }
        }
        if (files.isEmpty()) {
            log.line("no new file matches " + output.patterns() + ", so " + output.name() + " is empty");
        }
        Zipper.write(slot.target(output.name()), files, platform, this::pause);
    }

    private Path list() {
        return slot.file(EarlierRun.INITIAL_FILES);
    }

    private byte[] name(Path file) {
        return platform.nameBytes(Objects.requireNonNull(file.getFileName()));
    }

    private void pause() {
        if (control.interrupted() && !control.awaitResume()) {
            throw new JobStopped("the job was told to stop");
        }
    }
}
