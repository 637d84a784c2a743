package dev.baton.tool.packaging;

import dev.baton.engine.io.Durable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds the distribution: the wrapper's runtime image, with {@code bin/baton} and what it makes other runtimes from. */
public final class Distribution {
    private Distribution() {}

    /** Takes the directory to make, the folder for {@link Licences#collect}, and optionally a Windows JDK to make it for. The build runs this. */
    public static void main(String[] args) throws IOException {
        Path image = Path.of(args[0]).toAbsolutePath();
        Path scratch = image.resolveSibling(image.getFileName() + "-scratch");
        Durable.deleteTree(image);
        Durable.deleteTree(scratch);
        Jdk local = Jdk.at(Path.of(System.getProperty("java.home")));
        Optional<Jdk> windows = args.length > 2 ? Optional.of(Jdk.at(Path.of(args[2]))) : Optional.empty();
        Target target = windows.isPresent() ? Target.WINDOWS_X86_64 : Target.host();
        RuntimeComponents components = new RuntimeComponents(Files.createDirectories(scratch.resolve("components")));
        // Maven also names this module's own folder of classes, which is empty.
        List<Path> jars = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(name -> name.endsWith(".jar"))
                .map(Path::of)
                .toList();
        ComponentSorter.sort(jars, Path.of(args[1]), components, local, scratch.resolve("module"));
        RuntimeImage runtime = RuntimeImage.of(components, target, windows, Optional.of(local));
        runtime.linkWrapper(image, scratch.resolve("wrapper"));
        Training training = new Training(components, scratch.resolve("training"));
        training.listAppsClasses();
        if (target == Target.host()) {
            training.listWrappersClasses(image);
            ClassDataArchive.dump(image, components);
        } else {
            // Its image cannot run here, and the wrapper loads much the same as an app.
            for (Training.Job job : Training.Job.of(Launcher.Kind.WRAPPER)) {
                Files.copy(components.classesOf(Training.Job.APP), components.classesOf(job));
            }
        }
        Licences.write(image.resolve(Licences.FILE), image, components, List.of(Component.values()), target);
        Launcher.WRAPPER.writeInto(image, "baton-wrapper", target, runtime.modules());
        Launcher.TOOL.writeInto(image, "baton", target, runtime.modules());
        Files.move(components.directory(), image.resolve(RuntimeComponents.IN_IMAGE));
        Durable.deleteTree(scratch);
    }
}
