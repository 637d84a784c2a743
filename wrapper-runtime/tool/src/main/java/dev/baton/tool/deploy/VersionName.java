package dev.baton.tool.deploy;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a server calls an app version, of any app and platform.
 *
 * @param number 107 for version 1.07
 * @param planClass empty for none
 */
public record VersionName(String app, int number, String platform, String planClass) {
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,6})(?:\\.(\\d{1,6}))?");

    /** The app versions below a directory's {@code apps/}, found as {@code update_versions} finds them. */
    static Map<Path, VersionName> below(Path root) throws IOException {
        Map<Path, VersionName> found = new TreeMap<>();
        for (Path app : directories(root.resolve("apps"))) {
            for (Path version : directories(app)) {
                Matcher number = NUMBER.matcher(String.valueOf(version.getFileName()));
                for (Path directory : number.matches() ? directories(version) : List.<Path>of()) {
                    String[] parts = String.valueOf(directory.getFileName()).split("__", -1);
                    int major = Integer.parseInt(number.group(1));
                    found.put(
                            directory,
                            new VersionName(
                                    String.valueOf(app.getFileName()),
                                    number.group(2) == null ? major : 100 * major + Integer.parseInt(number.group(2)),
                                    parts[0],
                                    parts.length > 1 ? parts[1] : ""));
                }
            }
        }
        return found;
    }

    VersionName inClass(String name) {
        return new VersionName(app, number, platform, name);
    }

    /** Its directory, from the project's. */
    @Override
    public String toString() {
        return "apps/" + app + "/" + number / 100 + "." + number % 100 / 10 + number % 10 + "/" + platform
                + (planClass.isEmpty() ? "" : "__" + planClass);
    }

    private static List<Path> directories(Path parent) throws IOException {
        List<Path> directories = new ArrayList<>();
        for (Path entry : Disk.isDirectory(parent) ? Durable.list(parent) : List.<Path>of()) {
            if (!String.valueOf(entry.getFileName()).startsWith(".") && Disk.isDirectory(entry)) {
                directories.add(entry);
            }
        }
        return directories;
    }
}
