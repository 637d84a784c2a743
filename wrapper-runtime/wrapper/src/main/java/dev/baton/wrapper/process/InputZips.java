package dev.baton.wrapper.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.baton.BatonException;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.zip.Unzipper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Unpacks a job's input zips into its slot, without replacing anything that the client put there.
 *
 * <p>The names that will be written go on file before the first is. So after an interruption, a file that is half
 * unpacked can be told from one of the client's.
 *
 * @param pause is run between pieces of work, and may wait or throw
 */
public record InputZips(Slot slot, Log log, Platform platform, Runnable pause) {
    private static final String UNPACKED = "unpacked";

    /** An open zip, and the entries that are to be unpacked from it. */
    private record Plan(String name, Path file, Unzipper unzipper, List<Path> entries) {}

    /**
     * Checks all the zips and then unpacks them in order. Nothing that it unpacks is synced.
     *
     * @param names their logical names
     * @param underClient with no client the slot is the user's own folder, and only the job's definition is kept safe
     * @return the zips that were there
     * @throws BatonException if one is damaged, or holds what may not be unpacked
     */
    public List<Path> unpack(List<String> names, boolean underClient, long diskBound) throws IOException {
        List<Plan> plans = new ArrayList<>();
        String current = "";
        try {
            Set<Path> definition = new HashSet<>(List.of(Path.of("job.xml")));
            names.forEach(name -> definition.add(Path.of(name).normalize()));
            Set<Path> ours = names.isEmpty() ? Set.of() : readUnpacked();
            long room = diskBound;
            for (String name : names) {
                current = name;
                if (!Disk.exists(slot.file(name), NOFOLLOW_LINKS)) {
                    log.line("the input zip " + name + " is missing; going on without it, as the stock wrapper does");
                    continue;
                }
                Path file = slot.target(name);
                Plan plan =
                        new Plan(name, file, new Unzipper(file, slot.directory(), platform, pause), new ArrayList<>());
                plans.add(plan);
                room -= plan.unzipper.size();
                if (room < 0) {
                    throw new BatonException(
                            "its " + Text.size(plan.unzipper.size()) + " would take the job past its disk bound");
                }
                for (Path entry : plan.unzipper.entries()) {
                    boolean guarded = underClient || definition.contains(entry);
                    if (!Slot.isBookkeeping(entry.getName(0).toString())
                            && !(guarded && isInPlace(plan.unzipper, entry, ours))) {
                        plan.entries.add(entry);
                    }
                }
            }
            recordUnpacked(ours, plans);
            List<Path> files = new ArrayList<>();
            for (Plan plan : plans) {
                current = plan.name;
                plan.unzipper.extract(plan.entries);
                files.add(plan.file);
            }
            return files;
        } catch (BatonException e) {
            throw new BatonException("the input zip " + current + " cannot be unpacked: " + e.getMessage(), e);
        } finally {
            for (Plan plan : plans) {
                plan.unzipper.close();
            }
        }
    }

    /** Whether the client has given the job this very file. Any other file or link of the client's there is an error. */
    private boolean isInPlace(Unzipper unzipper, Path entry, Set<Path> ours) throws IOException {
        Path there = slot.directory().resolve(entry);
        if (!Disk.exists(there, NOFOLLOW_LINKS) || Disk.isDirectory(there, NOFOLLOW_LINKS)) {
            return false;
        }
        // The client's names are text, so a name that does not survive as text is no soft link of its making.
        String name = entry.toString();
        Path contents =
                name.indexOf('\uFFFD') < 0 && !slot.physicalName(name).equals(name) ? slot.resolve(name) : there;
        if (ours.contains(entry) && contents.equals(there)) {
            return false;
        } else if (unzipper.holds(entry, contents) || unzipper.holds(entry, there)) {
            return true;
        }
        throw new BatonException("its entry " + entry + " would replace the job's own file of that name");
    }

    private Set<Path> readUnpacked() throws IOException {
        Set<Path> names = new HashSet<>();
        if (Disk.exists(slot.state(UNPACKED))) {
            for (String name :
                    Files.readString(slot.state(UNPACKED), ISO_8859_1).split("\0", -1)) {
                if (!name.isEmpty()) {
                    names.add(platform.pathOf(name.getBytes(ISO_8859_1)));
                }
            }
        }
        return names;
    }

    private void recordUnpacked(Set<Path> earlier, List<Plan> plans) throws IOException {
        Set<Path> names = new LinkedHashSet<>(earlier);
        plans.forEach(plan -> names.addAll(plan.entries));
        if (names.size() > earlier.size()) {
            ByteArrayOutputStream list = new ByteArrayOutputStream();
            for (Path name : names) {
                list.writeBytes(platform.nameBytes(name));
                list.write(0);
            }
            Durable.directory(slot.file(Slot.STATE));
            Durable.replace(slot.state(UNPACKED), list.toByteArray());
        }
    }
}
