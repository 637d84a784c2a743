package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.AppFile;
import dev.baton.tool.packaging.AppName;
import dev.baton.tool.packaging.AppPackage;
import dev.baton.tool.packaging.Jdk;
import dev.baton.tool.packaging.JobFolder;
import dev.baton.tool.packaging.PackageWarnings;
import dev.baton.tool.packaging.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "package",
        description =
                "Makes an app version for BOINC's update_versions, with a Java runtime of its own, and its templates.")
final class PackageCommand implements Callable<Integer> {
    @Mixin
    AppOptions options = new AppOptions();

    @Option(
            names = "--app",
            paramLabel = "NAME",
            description = "The app's name on the server. Default: the folder's or the first jar's.")
    String app = "";

    @Option(names = "--app-version", paramLabel = "N.NN", description = "Default: 1.00.")
    String version = "1.00";

    @Option(
            names = "--platform",
            description = "x86_64-pc-linux-gnu, aarch64-unknown-linux-gnu or windows_x86_64. Default: this one.")
    String platform = Target.host().toString();

    @Option(
            names = "--plan-class",
            paramLabel = "CLASS",
            description = "A plan class that the project has. Default: none, and baton deploy makes classes that fit.")
    String planClass = "";

    @Option(names = "--jdk", paramLabel = "DIR", description = "The JDK, for that platform, to make the runtime from.")
    @Nullable
    Path jdk;

    @Option(
            names = "--ptx",
            split = ",",
            paramLabel = "SM",
            description =
                    "Precompile kernel tasks for these compute capabilities, such as 50,75. Needs Clang and libclc for OpenCL C, and NVRTC for CUDA C.")
    List<Integer> ptx = new ArrayList<>();

    @Option(names = "--app-info", description = "Write app_info.xml too, for the anonymous platform.")
    boolean anonymous;

    @Option(
            names = "--gpu-type",
            paramLabel = "TYPE",
            description = "The GPU that app_info.xml asks for: NVIDIA, ATI or intel_gpu.")
    @Nullable
    String gpuType;

    @Option(names = "--to", paramLabel = "DIR", description = "Where apps/ and templates/ go. Default: baton-package.")
    Path project = Path.of("baton-package");

    @Option(names = "--no-compile", description = "Do not check the kernel tasks on this computer's device.")
    boolean noCompile;

    @Mixin
    Format format = new Format();

    @Override
    public Integer call() throws IOException {
        JobFolder folder = options.folder();
        Path directory = options.directory;
        if (directory != null
                && project.toAbsolutePath()
                        .normalize()
                        .startsWith(directory.toAbsolutePath().normalize())) {
            throw new BatonException(
                    "the package would end up inside " + directory + ", and so inside the next one: give --to");
        }
        Path named = options.jars.isEmpty() ? Objects.requireNonNull(directory).toRealPath() : options.jars.get(0);
        AppName name = new AppName(
                app.isEmpty() ? String.valueOf(named.getFileName()).replaceFirst("\\.jar$", "") : app,
                version,
                Target.named(platform),
                planClass);
        if (!noCompile
                && folder.job().filter(job -> !job.kernelTasks().isEmpty()).isPresent()) {
            CompileCheck.require(Objects.requireNonNull(directory));
        }
        if (directory != null && !folder.outputs().isEmpty()) {
            Rules.in(directory).requireOutputs(folder.outputs().keySet());
        }
        List<String> warnings = PackageWarnings.of(name, folder, gpuType != null);
        warnings.forEach(warning -> System.err.println("warning: " + warning));
        Path made = new AppPackage(
                        name, folder, options.app(), jdk == null ? Optional.empty() : Optional.of(Jdk.at(jdk)), ptx)
                .write(project, anonymous, Optional.ofNullable(gpuType));
        List<Path> files = Durable.list(made);
        long bytes = 0;
        for (Path file : files) {
            bytes += Files.size(file);
        }
        List<String> inputs = folder.inputs().stream().map(AppFile::logicalName).toList();
        format.print(
                Format.object(
                        "directory",
                        made.toString(),
                        "bytes",
                        bytes,
                        "warnings",
                        warnings,
                        "inputs",
                        inputs,
                        "outputs",
                        folder.outputs().keySet()),
                List.of(
                        made + ": " + files.size() + " files, " + Text.size(bytes),
                        project.resolve("templates") + ": inputs " + inputs + ", outputs "
                                + folder.outputs().keySet()));
        return 0;
    }
}
