package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.io.Jvm;
import dev.baton.tool.deploy.Changes;
import dev.baton.tool.deploy.Deployment;
import dev.baton.tool.deploy.PackagedApp;
import dev.baton.tool.deploy.PhpDatabase;
import dev.baton.tool.deploy.Vendor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "deploy",
        description =
                "Puts a package into a BOINC project, with plan classes, limits and a validator. It keeps what you have edited.")
final class DeployCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "PACKAGE", description = "The folder that baton package wrote.")
    Path packageFolder = Path.of("");

    @Parameters(index = "1", paramLabel = "PROJECT", description = "The project's directory, with config.xml.")
    Path project = Path.of("");

    @Option(names = "--app", paramLabel = "NAME", description = "The app, if the package has several.")
    String app = "";

    @Option(
            names = "--rehearsal",
            paramLabel = "FILE",
            description = "What baton rehearse --save measured. Default: as in the last deployment.")
    @Nullable
    Path rehearsal;

    @Option(
            names = "--gpu",
            split = ",",
            paramLabel = "VENDOR",
            description =
                    "nvidia, amd, intel, or none for CPUs. Default: as in the last deployment, or all three if the app has kernels.")
    List<String> gpus = new ArrayList<>();

    @Option(names = "--dry-run", description = "Say what would change, and change nothing.")
    boolean dryRun;

    @Option(names = "--no-database", description = "Leave the project's database alone. You then run bin/xadd.")
    boolean noDatabase;

    @Mixin
    Format format = new Format();

    @Override
    public Integer call() throws IOException {
        Changes changes = Deployment.plan(
                Format.directory(project),
                PackagedApp.read(Format.directory(packageFolder), app),
                noDatabase ? Optional.empty() : PhpDatabase.of(project),
                new Deployment.Options(
                        gpus.isEmpty() ? Optional.empty() : Optional.of(vendors()),
                        Optional.ofNullable(rehearsal),
                        Jvm.java().resolveSibling("baton")));
        if (!dryRun) {
            changes.apply();
        }
        List<String> lines = new ArrayList<>();
        lines.add(changes.descriptions().isEmpty() ? "Nothing to change." : dryRun ? "Would change:" : "Changed:");
        changes.descriptions().forEach(change -> lines.add("  " + change));
        changes.warnings().forEach(warning -> lines.add("warning: " + warning));
        lines.add("Left to do, in " + project + ":");
        changes.left().forEach(task -> lines.add("  " + task));
        format.print(
                Format.object(
                        "dryRun", dryRun,
                        "changes", changes.descriptions(),
                        "warnings", changes.warnings(),
                        "left", changes.left()),
                lines);
        return 0;
    }

    private Set<Vendor> vendors() {
        Set<Vendor> vendors = new TreeSet<>();
        for (String name : gpus.equals(List.of("none")) ? List.<String>of() : gpus) {
            vendors.add(Stream.of(Vendor.values())
                    .filter(vendor -> vendor.toString().equalsIgnoreCase(name.strip()))
                    .findFirst()
                    .orElseThrow(
                            () -> new BatonException("--gpu takes nvidia, amd and intel, or none alone, not " + name)));
        }
        return vendors;
    }
}
