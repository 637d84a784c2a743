package dev.baton.tool.deploy;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.AppName;
import dev.baton.tool.packaging.ServerXml;
import dev.baton.tool.packaging.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The newest version of one app in what {@code baton package} wrote, for each platform and plan class. */
public record PackagedApp(Path root, String name, int number, List<Version> versions) {
    /**
     * One app version's directory.
     *
     * @param files by logical name, which is empty for the main program
     */
    public record Version(VersionName name, Path directory, Map<String, Path> files) {}

    /** The name may be empty if the package has only one app. */
    public static PackagedApp read(Path root, String wanted) throws IOException {
        Map<Path, VersionName> all = VersionName.below(root);
        List<String> apps =
                all.values().stream().map(VersionName::app).distinct().toList();
        if (apps.isEmpty()) {
            throw new BatonException(root + " is not a package: give the folder that baton package wrote apps/ into");
        } else if (wanted.isEmpty() ? apps.size() > 1 : !apps.contains(wanted)) {
            throw new BatonException(root + " has the apps " + apps + ": choose one of them with --app");
        }
        String app = wanted.isEmpty() ? apps.get(0) : wanted;
        all.values().removeIf(version -> !version.app().equals(app));
        int newest = all.values().stream().mapToInt(VersionName::number).max().orElseThrow();
        List<Version> versions = new ArrayList<>();
        for (Map.Entry<Path, VersionName> entry : all.entrySet()) {
            if (entry.getValue().number() == newest) {
                versions.add(version(entry.getValue(), entry.getKey()));
            }
        }
        return new PackagedApp(root, app, newest, versions);
    }

    private static Version version(VersionName name, Path directory) throws IOException {
        // These names go into scripts and XML, and the folders could have been renamed.
        AppName checked = new AppName(name.app(), "1", Target.named(name.platform()), name.planClass());
        Map<String, Path> files = new LinkedHashMap<>();
        for (ServerXml file :
                ServerXml.of(Files.readString(directory.resolve("version.xml"))).all("file")) {
            Path path = directory.resolve(file.text("physical_name"));
            if (!Disk.isRegularFile(path)) {
                throw new BatonException("the package of " + checked.app() + " is not whole: " + path + " is missing");
            }
            files.put(file.text("logical_name"), path);
        }
        return new Version(name, directory, files);
    }

    /** The text of the template whose name ends in {@code _in} or {@code _out}. */
    String template(String ending) throws IOException {
        Path file = root.resolve("templates").resolve(name + ending);
        Path newer = file.resolveSibling(name + ending + ".new");
        String text = ServerFiles.read(file);
        if (Disk.exists(newer) && !fileNames(text).containsAll(fileNames(ServerFiles.read(newer)))) {
            throw new BatonException(newer + " names files that " + file.getFileName()
                    + " lacks: merge the two, or move the one that you want into place, and remove the other");
        }
        return text;
    }

    static List<String> fileNames(String template) {
        return ServerXml.of(template).texts("open_name");
    }

    /** The {@code compare.xml} that all its platforms have, since one validator serves them. */
    Optional<Path> rules() throws IOException {
        Set<Optional<String>> texts = new HashSet<>();
        for (Version version : versions) {
            Path file = version.files().get(Rules.FILE);
            texts.add(file == null ? Optional.empty() : Optional.of(ServerFiles.read(file)));
        }
        if (texts.size() > 1) {
            throw new BatonException("the platforms of " + name + " do not have the same " + Rules.FILE);
        }
        return Optional.ofNullable(versions.get(0).files().get(Rules.FILE));
    }
}
