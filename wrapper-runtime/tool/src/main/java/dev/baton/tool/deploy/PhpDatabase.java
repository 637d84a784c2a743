package dev.baton.tool.deploy;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.tool.packaging.Subprocess;
import dev.baton.tool.packaging.Template;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/**
 * Reaches the database through the project's own PHP code, as {@code update_versions} does. {@code bin/xadd} would also
 * add an app, but it resets the names and least versions that an admin has given to the others.
 */
public final class PhpDatabase implements Database {
    private final Path includes;

    private PhpDatabase(Path includes) {
        this.includes = includes;
    }

    /** Empty if the directory lacks the project's web code. */
    public static Optional<Database> of(Path project) throws IOException {
        Path includes = project.resolve("html/inc");
        return Disk.exists(includes.resolve("boinc_db.inc"))
                ? Optional.of(new PhpDatabase(includes))
                : Optional.empty();
    }

    @Override
    public Contents read() throws IOException {
        Contents contents = new Contents(new HashSet<>(), new HashSet<>(), new HashSet<>(), new HashSet<>());
        for (String line : run().lines().toList()) {
            String[] fields = line.split("\t", -1);
            if (fields.length == 2) {
                (fields[0].equals("app") ? contents.apps() : contents.platforms()).add(fields[1]);
            } else if (fields[0].equals("version")) {
                VersionName version = new VersionName(fields[1], Integer.parseInt(fields[2]), fields[3], fields[4]);
                contents.versions().add(version);
                if (!fields[5].equals("0")) {
                    contents.deprecated().add(version);
                }
            }
        }
        return contents;
    }

    @Override
    public void add(String table, String name) throws IOException {
        run(table, name);
    }

    private String run(String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("php", "-r", Template.text("/dev/baton/tool/deploy/database.php"), "--"));
        command.addAll(List.of(arguments));
        try {
            String output = Subprocess.run(new ProcessBuilder(command).directory(includes.toFile()));
            if (!output.endsWith("\ndone")) {
                throw new BatonException(output);
            }
            return output;
        } catch (BatonException | IOException e) {
            // The first lines give the cause. A stack trace after them could show the password.
            throw new BatonException(
                    "the project's database cannot be used; to go on without it, give --no-database: "
                            + String.valueOf(e.getMessage())
                                    .replaceFirst("(?s)Stack trace:.*", "")
                                    .strip(),
                    e);
        }
    }
}
