package dev.baton.wrapper.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.zip.Unzipper;
import dev.baton.wrapper.zip.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A job's {@code unzip_input} and {@code zip_output}. */
public final class Zips {
    private static final String INITIAL_FILES = "initial_file_list";

    private final Session session;
    private final Slot slot;
    private final JobSpec job;

    public Zips(Session session, JobSpec job) {
        this.session = session;
        this.job = job;
        slot = session.slot();
    }

    /** Unpacks the inputs and lists the files that are not results. Returns where the zips can be found again. */
    public List<String> unpack() throws IOException {
        List<String> lasting = new ArrayList<>();
        long room = session.info().initData().diskBound().orElse(Long.MAX_VALUE);
        for (String name : job.unzip()) {
            if (!Files.exists(slot.file(name), LinkOption.NOFOLLOW_LINKS)) {
                session.log()
                        .line("the input zip " + name + " is missing; going on without it, as the stock wrapper does");
                continue;
            }
            Path zip = slot.target(name);
            try (Unzipper unzipper = new Unzipper(zip, slot.directory(), this::pause)) {
                room -= unzipper.size();
                if (room < 0) {
                    throw new IOException(
                            "its " + Text.size(unzipper.size()) + " would take the job past its disk bound");
                }
                List<String> names = new ArrayList<>(unzipper.names());
                names.removeIf(
                        entry -> Slot.isBookkeeping(Path.of(entry).getName(0).toString()));
                unzipper.extract(names);
            } catch (IOException e) {
                throw new BatonException("the input zip " + name + " cannot be unpacked: " + Text.cause(e), e);
            }
            if (session.info().assignment().gpuNumber().isPresent()) {
                (zip.equals(slot.file(name)) ? twin(session, zip) : Optional.of(zip))
                        .ifPresent(path -> lasting.add(path.toString()));
            }
        }
        if (job.zip().isPresent()) {
            StringBuilder list = new StringBuilder();
            for (Path file : Durable.list(slot.directory())) {
                list.append(job.unzip().contains(String.valueOf(file.getFileName())) ? "" : file.getFileName() + "\n");
            }
            Durable.publish(slot.file(INITIAL_FILES), list.toString().getBytes(UTF_8));
        }
        return lasting;
    }

    /** Removes the zips, or the links to them, from the slot. With no client a zip may be the only copy, and stays. */
    public void discardInputs() throws IOException {
        for (String name : session.info().standalone() ? List.<String>of() : job.unzip()) {
            Files.deleteIfExists(slot.file(name));
        }
    }

    /** Zips the new files that match, unless the zip is there already. */
    public void pack() throws IOException {
        if (job.zip().isEmpty() || Files.exists(slot.target(job.zip().get().name()))) {
            return;
        }
        JobSpec.ZipOutput output = job.zip().get();
        Set<String> skipped = new HashSet<>(job.unzip());
        skipped.add(output.name());
        if (Files.exists(slot.file(INITIAL_FILES))) {
            skipped.addAll(new String(Files.readAllBytes(slot.file(INITIAL_FILES)), UTF_8)
                    .lines()
                    .toList());
        }
        Map<String, Path> files = new TreeMap<>();
        for (Path file : Durable.list(slot.directory())) {
            String name = String.valueOf(file.getFileName());
            boolean wanted = output.patterns().stream()
                    .anyMatch(pattern -> pattern.matcher(name).find());
            if (wanted && !skipped.contains(name) && !Slot.isBookkeeping(name) && Files.isRegularFile(file)) {
                files.put(name, file);
            }
        }
        if (files.isEmpty()) {
            session.log().line("no new file matches " + output.patterns() + ", so " + output.name() + " is empty");
        }
        Zipper.write(slot.target(output.name()), files, this::pause);
    }

    private void pause() {
        Control control = session.control();
        if (control.interrupted() && !control.awaitResume()) {
            throw new JobStopped("the job was told to stop");
        }
    }

    /** The file in the project directory that this one is a copy of, as it is for an input with {@code copy_file}. */
    static Optional<Path> twin(Session session, Path file) throws IOException {
        Optional<Path> project = session.info().projectDirectory();
        long size = Files.size(file);
        for (Path other : project.isPresent() ? Durable.list(project.get()) : List.<Path>of()) {
            if (other.toFile().length() == size
                    && Files.isRegularFile(other)
                    && Files.isReadable(other)
                    && !Files.isSameFile(file, other)
                    && Files.mismatch(file, other) < 0) {
                return Optional.of(other);
            }
        }
        return Optional.empty();
    }
}
