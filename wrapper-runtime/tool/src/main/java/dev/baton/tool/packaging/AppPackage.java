package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.tool.packaging.AppVersionXml.PhysicalFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An app version for BOINC's {@code update_versions}.
 *
 * @param app the Java app; empty for the wrapper
 * @param jdk the JDK to link the runtime from; empty for the distribution's own runtime, or the installed JDK
 * @param ptx the compute capabilities to precompile for
 */
public record AppPackage(
        AppName name, JobFolder folder, Optional<LinkedApp> app, Optional<Jdk> jdk, List<Integer> ptx) {
    /**
     * Writes {@code apps/} and {@code templates/} below a directory, and returns the app version's own.
     *
     * @param anonymous whether to write {@code app_info.xml} too
     * @param gpuType the vendor of the GPU that {@code app_info.xml} asks for
     */
    public Path write(Path project, boolean anonymous, Optional<String> gpuType) throws IOException {
        Path destination = name.below(project);
        check(destination);
        // Absolute, because tools run in directories of their own.
        Path scratch = Files.createDirectories(project.toAbsolutePath()
                .resolve(".baton-package-" + Platform.current().pid()));
        try {
            Path staged = Files.createDirectories(scratch.resolve("version"));
            List<PhysicalFile> files = new ArrayList<>();
            for (AppFile file : Precompiler.withPtx(folder, ptx, scratch)) {
                files.add(
                        addPhysicalFile(file.source(), file.logicalName(), file.logicalName(), file.copied(), staged));
            }
            RuntimeFiles runtime = new RuntimeFiles(
                    name.target(),
                    scratch,
                    (source, wanted, logical) -> addPhysicalFile(source, wanted, logical, false, staged));
            files.addAll(0, runtime.stage(name.app(), app, jdk));
            AppVersionXml.checkSize(
                    files.stream().map(PhysicalFile::logicalName).toList());
            Files.writeString(staged.resolve("version.xml"), AppVersionXml.version(files, app.isEmpty()));
            Path templates = Files.createDirectories(project.resolve("templates"));
            keepOrWrite(templates.resolve(name.app() + "_in"), AppVersionXml.inputTemplate(folder.inputs()));
            keepOrWrite(templates.resolve(name.app() + "_out"), AppVersionXml.outputTemplate(folder.outputs()));
            if (anonymous) {
                Files.writeString(
                        project.resolve("app_info.xml"), AppVersionXml.appInfo(name, files, app.isEmpty(), gpuType));
            }
            Files.createDirectories(Durable.directoryOf(destination));
            return Files.move(staged, destination);
        } finally {
            Durable.deleteTree(scratch);
        }
    }

    /** An admin will have put the job's limits into a template, so a new one goes beside it. */
    private static void keepOrWrite(Path file, String text) throws IOException {
        boolean differs = Disk.exists(file) && !Arrays.equals(Files.readAllBytes(file), text.getBytes(UTF_8));
        Files.writeString(differs ? file.resolveSibling(file.getFileName() + ".new") : file, text);
    }

    private void check(Path destination) throws IOException {
        if (Disk.exists(destination)) {
            throw new BatonException(
                    destination + " exists: an app version never changes, so give a new version or remove it");
        } else if (folder.outputs().isEmpty()) {
            throw new BatonException("the app has no result to upload: name one with --output");
        }
        AppVersionXml.checkSize(
                folder.files().stream().map(AppFile::logicalName).toList());
        Stream.concat(
                        Stream.concat(folder.files().stream(), folder.inputs().stream())
                                .map(AppFile::logicalName),
                        folder.outputs().keySet().stream())
                .filter(logical -> logical.matches("(?s).*([<>&'\\\\\\p{Cntrl}]|\\.\\.).*|/.*"))
                .findFirst()
                .ifPresent(logical -> {
                    throw new BatonException("a server cannot take the file name " + logical
                            + ": it may not have < > & ' \\ or .., or start with /");
                });
    }

    /** Copies a file under a name that only these contents have, and that is safe in the server's shell commands. */
    private static PhysicalFile addPhysicalFile(
            Path source, String wanted, String logicalName, boolean copied, Path staged) throws IOException {
        String safe = wanted.replaceAll("[^\\w.-]|^[.-]", "_");
        boolean executable = logicalName.isEmpty() || (Platform.current().mode(source) & 0100) != 0;
        // The ending stays, as Windows runs a program by it. The server would take ".sig" for a signature.
        int dot = safe.endsWith(".tar.gz")
                ? safe.length() - ".tar.gz".length()
                : safe.endsWith(".sig") ? -1 : safe.lastIndexOf('.');
        String physical =
                (dot < 0 ? safe : safe.substring(0, dot)) + "_" + hash(source) + (dot < 0 ? "" : safe.substring(dot));
        Platform.current()
                .setMode(
                        Files.copy(source, staged.resolve(physical), StandardCopyOption.REPLACE_EXISTING),
                        executable ? 0755 : 0644);
        return new PhysicalFile(physical, logicalName, copied, executable);
    }

    private static String hash(Path file) throws IOException {
        try (DigestInputStream stream =
                new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
            stream.transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().formatHex(stream.getMessageDigest().digest(), 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
