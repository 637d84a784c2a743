package dev.baton.tool.deploy;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.xml.XmlText;
import dev.baton.tool.packaging.PackageWarnings;
import dev.baton.tool.packaging.ServerXml;
import dev.baton.tool.packaging.Target;
import dev.baton.tool.rehearsal.Measurements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what a project needs in order to run a package. */
public final class Deployment {
    /**
     * What the admin chose. What is left empty is as in the app's last deployment.
     *
     * @param gpus whose GPUs get work; an empty set for CPUs only
     * @param baton the command that the validator runs
     */
    public record Options(Optional<Set<Vendor>> gpus, Optional<Path> rehearsal, Path baton) {}

    private static final String GPUS = "gpus";
    private static final String NEWEST = "version";

    private final Path project;
    private final PackagedApp app;
    private final Optional<Database> database;
    private final Database.Contents known;
    private final Changes changes;
    /** The project's app versions that the scheduler sends, or will after {@code update_versions}. */
    private final Set<VersionName> active = new TreeSet<>(Comparator.comparing(VersionName::toString));

    private final Map<Path, VersionName> directories;
    /** Each app version that the project is to have, and the packaged one that it is a copy of. */
    private final Map<VersionName, PackagedApp.Version> wanted = new LinkedHashMap<>();

    private Deployment(Path project, PackagedApp app, Optional<Database> database) throws IOException {
        this.project = project;
        this.app = app;
        this.database = database;
        known = database.isPresent() ? database.get().read() : Database.Contents.UNKNOWN;
        changes = new Changes(project, app.name());
        directories = VersionName.below(project);
        active.addAll(directories.values());
        active.addAll(known.versions());
        active.removeAll(known.deprecated());
    }

    /** Reads the project, and changes nothing. */
    public static Changes plan(Path project, PackagedApp app, Optional<Database> database, Options options)
            throws IOException {
        if (!Disk.exists(project.resolve("config.xml"))) {
            throw new BatonException(project + " is not a BOINC project's directory: it has no config.xml");
        } else if (Files.isSameFile(project, app.root())) {
            throw new BatonException("the package must be in a folder of its own, outside the project's apps/");
        }
        return new Deployment(project, app, database).plan(options);
    }

    private Changes plan(Options options) throws IOException {
        if (changes.recalled(NEWEST).map(Integer::parseInt).orElse(0) > app.number()) {
            throw new BatonException("the project has a later version of " + app.name()
                    + ", whose templates and rules this one would undo: package it with a higher --app-version");
        }
        changes.remember(NEWEST, Integer.toString(app.number()));
        register();
        Optional<Measurements> measured = measurements(options.rehearsal());
        boolean gpu = planClasses(
                vendors(options.gpus()), measured.map(it -> Limits.of(it, true)).orElse(Limits.GUESSED));
        if (gpu && measured.isPresent() && !measured.get().gpu()) {
            changes.warn("the rehearsal did not run on a GPU, so its time and CPU share are only a cautious guess");
        }
        JobSetup jobs = new JobSetup(project, app, changes, options.baton());
        jobs.provideTemplates(measured.map(it -> Limits.of(it, gpu)).orElse(Limits.GUESSED), gpu);
        jobs.provideValidator();
        for (Map.Entry<VersionName, PackagedApp.Version> version : wanted.entrySet()) {
            install(version.getKey(), version.getValue());
        }
        warnOfOlderVersions();
        if (!known.versions().containsAll(wanted.keySet())) {
            changes.leave(
                    "sign each new file as FILE.sig with bin/sign_executable, unless the signing key is in keys/");
            changes.leave("bin/update_versions");
            changes.leave("bin/start, which starts the validator");
        }
        changes.leave("make workunits with " + jobs.createWork() + ", which takes the options of create_work");
        return changes;
    }

    /** One app that the database lacks stops {@code update_versions} for all of them, so this comes first. */
    private void register() throws IOException {
        Optional<String> before = ServerFiles.readIfPresent(project.resolve("project.xml"));
        String text = before.orElse("<boinc>\n</boinc>\n");
        List<String> added = new ArrayList<>();
        Map<String, Set<String>> missing = new LinkedHashMap<>();
        missing.put("app", new TreeSet<>(known.apps().contains(app.name()) ? Set.of() : Set.of(app.name())));
        missing.put(
                "platform",
                app.versions().stream()
                        .map(version -> version.name().platform())
                        .filter(platform -> !known.platforms().contains(platform))
                        .collect(Collectors.toCollection(TreeSet::new)));
        for (Map.Entry<String, Set<String>> entry : missing.entrySet()) {
            String table = entry.getKey();
            for (String name : entry.getValue()) {
                database.ifPresent(base ->
                        changes.add("the database: add the " + table + " " + name, () -> base.add(table, name)));
                ServerXml xml = ServerXml.of(text);
                if (xml.all(table).stream().noneMatch(row -> row.text("name").equals(name))) {
                    String fields = XmlText.element("name", name) + XmlText.element("user_friendly_name", name);
                    text = xml.with(
                            "boinc", "<" + table + ">\n" + fields.indent(4) + "</" + table + ">", "project.xml");
                    added.add("add the " + table + " " + name);
                }
            }
        }
        if (!added.isEmpty()) {
            changes.edit("project.xml", before, text, String.join(", ", added));
        }
        if (database.isEmpty()) {
            changes.leave("bin/xadd, unless the database already has the app and its platforms");
        }
    }

    private Optional<Measurements> measurements(Optional<Path> given) throws IOException {
        String name = Changes.RECORDS + app.name() + ".rehearsal";
        Optional<String> kept = ServerFiles.readIfPresent(project.resolve(name));
        if (given.isEmpty() && kept.isEmpty()) {
            changes.warn(
                    "the limits are guesses: measure them with baton rehearse --save FILE, and give --rehearsal FILE");
            return Optional.empty();
        }
        Path file = given.orElse(project.resolve(name));
        Measurements measured = Measurements.read(file);
        changes.edit(name, kept, ServerFiles.read(file), "keep the measurements for later versions");
        return Optional.of(measured);
    }

    private Optional<Set<Vendor>> vendors(Optional<Set<Vendor>> given) {
        if (given.isPresent()) {
            if (app.versions().stream()
                    .noneMatch(version -> version.name().planClass().isEmpty())) {
                throw new BatonException("the package has its plan classes: leave out --gpu, or --plan-class");
            }
            changes.remember(
                    GPUS, given.get().stream().map(Vendor::name).sorted().collect(Collectors.joining(",")));
        }
        return changes.recalled(GPUS)
                .map(names -> Stream.of(Vendor.values())
                        .filter(vendor -> names.contains(vendor.name()))
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    /** Decides which app versions there will be, and returns whether any is for a GPU. */
    private boolean planClasses(Optional<Set<Vendor>> chosen, Limits limits) throws IOException {
        PlanClassFile file = new PlanClassFile(project, changes, app.name(), active);
        boolean gpu = false;
        for (PackagedApp.Version version : app.versions()) {
            VersionName name = version.name();
            GpuNeeds needs = GpuNeeds.of(version);
            GpuClasses generator = new GpuClasses(name, needs, RuntimeLibc.of(version), limits);
            PackageWarnings.shellScripts(Target.named(name.platform()), version.files())
                    .forEach(changes::warn);
            Set<Vendor> vendors = chosen.orElse(needs.kernels() ? new TreeSet<>(List.of(Vendor.values())) : Set.of());
            List<PlanClass> classes = !name.planClass().isEmpty()
                    ? generator.asNamed().stream().toList()
                    : vendors.isEmpty() ? List.of() : generator.forVendors(vendors);
            for (PlanClass planClass : classes) {
                file.provide(planClass);
                wanted.put(name.inClass(planClass.name()), version);
                if (planClass.tags().containsKey("cuda")
                        && needs.cuda().orElseThrow().nvrtc()) {
                    changes.warn("CUDA C needs NVRTC, which a driver does not bring: package the app with --ptx");
                }
            }
            if (classes.isEmpty()) {
                wanted.put(name, version);
                if (!name.planClass().isEmpty()) {
                    file.require(name.planClass());
                } else if (needs.kernels()) {
                    changes.warn(name + " has kernels and no plan class, so clients will give it no GPU");
                } else if (chosen.isEmpty()) {
                    changes.warn(
                            app.name() + " has no kernel that Baton can see, so it is for CPUs. If not, give --gpu");
                }
            }
            gpu |= !classes.isEmpty() || file.isForGpus(name.planClass());
        }
        file.finish(wanted.keySet());
        return gpu;
    }

    private void install(VersionName name, PackagedApp.Version version) throws IOException {
        Optional<Path> present = directories.entrySet().stream()
                .filter(entry -> entry.getValue().equals(name))
                .map(Map.Entry::getKey)
                .findFirst();
        if (present.isEmpty() && known.versions().contains(name)) {
            changes.warn("the database has " + name + " already, and keeps the files that it had then");
        } else if (present.isEmpty()) {
            changes.add(
                    name + ": add",
                    () -> ServerFiles.copyVersion(version.directory(), project.resolve(name.toString())));
        } else {
            // Signatures and an edited version.xml are the admin's.
            for (Path file : version.files().values()) {
                Path copy = present.get().resolve(String.valueOf(file.getFileName()));
                if (!Disk.exists(copy) || Files.mismatch(file, copy) >= 0) {
                    throw new BatonException(name + " exists with other contents, and an app version never changes:"
                            + " package it with a higher --app-version");
                }
            }
        }
    }

    private void warnOfOlderVersions() {
        for (VersionName old : active) {
            if (old.app().equals(app.name())
                    && !wanted.containsKey(new VersionName(old.app(), app.number(), old.platform(), old.planClass()))
                    && wanted.keySet().stream().anyMatch(name -> name.platform().equals(old.platform()))) {
                changes.warn(old + " has no successor in its plan class, so it gets work until you deprecate it");
            }
        }
    }
}
