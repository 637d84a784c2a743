package dev.baton.tool.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Text;
import dev.baton.tool.packaging.ServerXml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A project's directory as {@code make_project} leaves it, its database, and a package to deploy into it. */
final class SmallProject implements Database {
    static final String LINUX = "x86_64-pc-linux-gnu";
    static final String CONFIG = """
            <?xml version="1.0" ?>
            <boinc>
                <config>
                    <db_passwd>sécret & co</db_passwd>
                    <one_result_per_user_per_wu/>
                </config>
                <!-- <daemons><daemon><cmd>old_validator --app heat</cmd></daemon></daemons> -->
                <daemons>
                    <daemon>
                        <cmd>sample_bitwise_validator --app heater</cmd>
                    </daemon>
                </daemons>
            </boinc>
            """;

    final Path root;
    final Path packaged;
    final Contents contents =
            new Contents(new HashSet<>(), new HashSet<>(Set.of(LINUX)), new HashSet<>(), new HashSet<>());
    Optional<Set<Vendor>> gpus = Optional.empty();
    Optional<Path> rehearsal = Optional.empty();
    Path baton = Path.of("/opt/baton/bin/baton");
    String app = "heat";

    SmallProject(Path directory) throws IOException {
        root = directory.resolve("project");
        packaged = directory.resolve("package");
        write("config.xml", CONFIG);
        write("project.xml", "<boinc>\n</boinc>\n");
        write("bin/script_validator", "");
    }

    /** A job of one kernel task, with these sources. */
    static Map<String, String> job(String... namesAndTexts) {
        Map<String, String> files = new TreeMap<>();
        StringBuilder sources = new StringBuilder();
        for (int i = 0; i < namesAndTexts.length; i += 2) {
            files.put(namesAndTexts[i], namesAndTexts[i + 1]);
            sources.append("<source>" + namesAndTexts[i] + "</source>");
        }
        files.put(
                "job.xml",
                "<job_desc><kernel_task>" + sources + "<buffer name='a' type='float' count='1' output='end.npy'/>"
                        + "<steps>1</steps><launch kernel='k' global='1' args='a'/></kernel_task></job_desc>");
        return files;
    }

    /** Lays a version out as {@code baton package} does, without a runtime. */
    void pack(String version, String platform, Map<String, String> files) throws IOException {
        Path directory = Files.createDirectories(packaged.resolve("apps/" + app + "/" + version + "/" + platform));
        StringBuilder xml = new StringBuilder("<version>");
        for (Map.Entry<String, String> file : files.entrySet()) {
            String physical = Text.digest(List.of(file.getValue())) + "_" + file.getKey();
            Files.writeString(directory.resolve(physical), file.getValue(), ISO_8859_1);
            xml.append("<file><physical_name>" + physical + "</physical_name><logical_name>" + file.getKey()
                    + "</logical_name></file>");
        }
        Files.writeString(directory.resolve("version.xml"), xml + "</version>");
        Path templates = Files.createDirectories(packaged.resolve("templates"));
        Files.writeString(templates.resolve(app + "_in"), "<input_template><workunit></workunit></input_template>");
        Files.writeString(
                templates.resolve(app + "_out"),
                "<result><file_ref><open_name>end.npy</open_name></file_ref></result>");
    }

    Changes plan() throws IOException {
        return Deployment.plan(
                root,
                PackagedApp.read(packaged, app),
                Optional.of(this),
                new Deployment.Options(gpus, rehearsal, baton));
    }

    /** Deploys, and checks that planning changed nothing, and that a second deployment changes nothing either. */
    Changes deploy() throws IOException {
        Map<Path, String> before = snapshot();
        Changes changes = plan();
        assertThat(snapshot()).isEqualTo(before);
        changes.apply();
        Map<Path, String> after = snapshot();
        Changes again = plan();
        again.apply();
        assertThat(again.descriptions()).isEmpty();
        assertThat(snapshot()).isEqualTo(after);
        return changes;
    }

    String read(String name) throws IOException {
        return ServerFiles.read(root.resolve(name));
    }

    Path write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text, ISO_8859_1);
    }

    void edit(String name, String from, String to) throws IOException {
        assertThat(read(name)).contains(from);
        write(name, read(name).replace(from, to));
    }

    /** The text of each plan class, by its name. */
    Map<String, String> classes() throws IOException {
        Map<String, String> classes = new TreeMap<>();
        for (ServerXml each : ServerXml.of(read("plan_class_spec.xml")).all("plan_class")) {
            assertThat(classes.put(each.text("name"), each.toString())).isNull();
        }
        return classes;
    }

    private Map<Path, String> snapshot() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> all = Files.walk(root)) {
            for (Path path : all.toList()) {
                files.put(
                        path,
                        Files.getLastModifiedTime(path) + (Files.isDirectory(path) ? "" : ServerFiles.read(path)));
            }
        }
        return files;
    }

    @Override
    public Contents read() {
        return contents;
    }

    /** Names are unique in both tables. */
    @Override
    public void add(String table, String name) {
        assertThat((table.equals("app") ? contents.apps() : contents.platforms()).add(name))
                .isTrue();
    }
}
