package dev.baton.tool.packaging;

import dev.baton.tool.packaging.AppVersionXml.PhysicalFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The files that run an app version. Only the launcher and the app's jars belong to that version: the others depend on
 * nothing but Baton, the JDK and the modules in use, so a volunteer downloads them once.
 */
final class RuntimeFiles {
    /** Puts a file into the app version, under a name that only its contents have. */
    @FunctionalInterface
    interface Stage {
        PhysicalFile add(Path source, String wantedName, String logicalName) throws IOException;
    }

    private final RuntimeComponents components;
    private final Target target;
    private final Path scratch;
    private final Stage stage;
    private final List<PhysicalFile> files = new ArrayList<>();

    RuntimeFiles(Target target, Path scratch, Stage stage) throws IOException {
        components = RuntimeComponents.own();
        this.target = target;
        this.scratch = scratch;
        this.stage = stage;
    }

    /** Stages them all, and returns them with the launcher first. */
    List<PhysicalFile> stage(String appName, Optional<LinkedApp> app, Optional<Jdk> jdk) throws IOException {
        Path image = Path.of(System.getProperty("java.home"));
        Launcher launcher = Launcher.WRAPPER;
        List<Component> shipped = RuntimeComponents.IN_MODULE;
        Optional<Jdk> linkedFrom = Optional.empty();
        if (app.isPresent() || jdk.isPresent() || target != Target.host() || target.windows()) {
            RuntimeImage runtime = RuntimeImage.of(components, target, jdk, Optional.empty());
            linkedFrom = Optional.of(runtime.modules());
            image = scratch.resolve("image");
            if (app.isPresent()) {
                AppJars jars = AppJars.of(app.get().jars(), components);
                List<String> classPath = new ArrayList<>(runtime.linkApp(image, jars));
                classPath.addAll(stageJars(jars.own()));
                launcher = app.get().launcher(classPath);
                shipped = jars.components();
            } else {
                runtime.linkWrapper(image, scratch.resolve("wrapper"));
            }
        }
        int feature = linkedFrom.isPresent()
                ? linkedFrom.get().feature()
                : Runtime.version().feature();
        Path main = scratch.resolve("main");
        launcher.writeBeside(main, stageRuntime(image, launcher, feature), target, linkedFrom);
        files.add(0, stage.add(main, appName + (target.windows() ? ".exe" : ""), ""));
        Licences.write(scratch.resolve(Licences.FILE), image, components, shipped, target);
        stageAs(scratch.resolve(Licences.FILE), Licences.FILE);
        return files;
    }

    /** Returns their class path. */
    private List<String> stageJars(List<Path> jars) throws IOException {
        Map<String, PhysicalFile> staged = new LinkedHashMap<>();
        for (Path jar : jars) {
            PhysicalFile file =
                    stage.add(jar, String.valueOf(jar.getFileName()), "baton-app-" + staged.size() + ".jar");
            staged.putIfAbsent(Launcher.BESIDE_IMAGE + file.physicalName(), file);
        }
        files.addAll(staged.values());
        return List.copyOf(staged.keySet());
    }

    private PackedRuntime stageRuntime(Path image, Launcher launcher, int feature) throws IOException {
        Map<String, Path> contents = FileTree.filesBelow(image);
        contents.keySet().removeIf(RuntimeFiles::isOnlyForTheDistribution);
        Path archive = scratch.resolve("archive");
        String classList = "";
        Map<String, Integer> archives = Map.of();
        if (target.windows()) {
            Cabinet.write(archive, contents);
        } else {
            Tarball.write(archive, contents);
            // Not in the archive, since the list differs a little from one build of Baton to the next.
            Path list = scratch.resolve("classes");
            archives = ClassDataArchive.writeList(list, components, image, launcher, feature);
            classList = stageAs(list, "baton-runtime-classes.gz");
        }
        String ending = target.windows() ? ".cab" : ".tar.gz";
        String name = stageAs(archive, "baton-runtime" + ending).replace(ending, "");
        contents.keySet().removeIf(file -> file.startsWith("legal/"));
        return new PackedRuntime(name, contents, feature, classList, archives);
    }

    private static boolean isOnlyForTheDistribution(String file) {
        return file.startsWith(RuntimeComponents.IN_IMAGE)
                || file.startsWith("bin/baton")
                || file.endsWith(".jsa")
                || file.equals(Licences.FILE);
    }

    private String stageAs(Path source, String name) throws IOException {
        PhysicalFile file = stage.add(source, name, name);
        files.add(file);
        return file.physicalName();
    }
}
