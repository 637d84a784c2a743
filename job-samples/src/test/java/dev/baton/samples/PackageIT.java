package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import dev.baton.rules.FaultRule;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import dev.baton.tool.packaging.Target;
import dev.baton.tool.rehearsal.AppVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

class PackageIT {
    @TempDir
    static Path shared;

    private static Path version;

    @TempDir
    Path directory;

    @BeforeAll
    static void packageAJob() throws Exception {
        Path job = Files.createDirectory(shared.resolve("shout"));
        Files.writeString(
                job.resolve("job.xml"),
                "<job_desc><task><application>shout</application><stdout_filename>out</stdout_filename></task></job_desc>");
        Platform.current()
                .setMode(
                        Files.writeString(
                                job.resolve("shout"), "#!/bin/sh\nread -r word <'a word.sig'; echo \"$word!\"\n"),
                        0755);
        Files.writeString(job.resolve("a word.sig"), "hello\n");
        version =
                Tool.pack(shared, job, "--app-version", "1.07", "--plan-class", "mt", "--input", "seed", "--app-info");
    }

    private static List<String> texts(Path file, String tag) throws Exception {
        Document document =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
        NodeList nodes = document.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(i -> nodes.item(i).getTextContent())
                .toList();
    }

    /** A volunteer's computer: no Java, no home, no locale, and a path with a space and an accent. */
    private StandInClient volunteer(Path app, int slot) throws IOException {
        return AppVersion.install(app, directory.resolve("données boinc"), slot, List.of())
                .environment("PATH", "/nowhere")
                .environment("JAVA_HOME", "")
                .environment("HOME", "/nowhere")
                .environment("TMPDIR", "/nowhere")
                .environment("LANG", "");
    }

    private String runInSlot(int slot) throws IOException {
        try (StandInClient client = volunteer(version, slot)) {
            assertThat(client.start().awaitSuccess().read("out")).isEqualTo("hello!\n");
            return client.log();
        }
    }

    private Path runtime() throws IOException {
        return Durable.list(directory.resolve("données boinc/projects/test")).stream()
                .filter(Files::isDirectory)
                .reduce((a, b) -> {
                    throw new AssertionError("two runtimes: " + a + " and " + b);
                })
                .orElseThrow();
    }

    @Test
    void itIsWhatTheServerRequires() throws Exception {
        assertThat(version).endsWith(Path.of("apps/shout/1.07/" + Target.host() + "__mt"));
        Path description = version.resolve("version.xml");
        List<String> physical = texts(description, "physical_name");
        assertThat(physical)
                .allMatch(name -> name.matches("\\w[\\w.-]*_\\p{XDigit}{12}[\\w.]*") && !name.endsWith(".sig"));
        assertThat(Durable.list(version))
                .filteredOn(file -> !file.equals(description))
                .map(file -> file.getFileName().toString())
                .containsExactlyInAnyOrderElementsOf(physical);
        assertThat(texts(description, "main_program")).hasSize(1);
        assertThat(texts(description, "api_version")).containsExactly("8.3.0");
        assertThat(physical.stream()
                        .mapToLong(name -> version.resolve(name).toFile().length())
                        .sum())
                .isLessThan(20_000_000);
        assertThat(version.resolve(physical.stream()
                        .filter(name -> name.startsWith("THIRD"))
                        .findFirst()
                        .orElseThrow()))
                .content()
                .contains("The GNU General Public License (GPL)", "END OF TERMS AND CONDITIONS", "commons-compress")
                .containsPattern("(?s)==== jocl[^=]*====[^=]*Permission is hereby granted")
                .containsPattern("(?s)==== jcuda[^=]*====[^=]*Permission is hereby granted")
                .doesNotContain("picocli");
        Path project = shared.resolve("baton-package");
        assertThat(texts(project.resolve("templates/shout_in"), "open_name")).containsExactly("seed");
        assertThat(texts(project.resolve("templates/shout_out"), "open_name")).containsExactly("out");
        assertThat(texts(project.resolve("app_info.xml"), "file_name")).isEqualTo(physical);
        assertThat(texts(project.resolve("app_info.xml"), "version_num")).containsExactly("107");
    }

    @Test
    void jobsThatStartTogetherUnpackItOnce() throws Exception {
        List<StandInClient> clients = new ArrayList<>();
        for (int slot = 0; slot < 4; slot++) {
            clients.add(volunteer(version, slot));
        }
        for (StandInClient client : clients) {
            client.start();
        }
        assertThat(clients).map(client -> client.awaitSuccess().read("out")).containsOnly("hello!\n");
        assertThat(clients)
                .filteredOn(client -> client.log().contains("unpacking"))
                .hasSize(1);
        assertThat(runInSlot(4)).doesNotContain("unpacking");
        assertThat(Tool.classesIn(runtime()))
                .contains("dev/baton/wrapper/run/WrapperMain.class")
                .filteredOn(name -> name.matches("(dev/baton/(tool|testkit)|picocli)/.*"))
                .isEmpty();
    }

    @Test
    void aDamagedRuntimeHealsEvenIfItKeepsItsTime() throws Exception {
        runInSlot(1);
        Files.write(runtime().resolve("lib/modules"), new byte[100]);
        assertThat(runInSlot(2)).contains("unpacking");

        Path library = runtime().resolve("lib/server/libjvm.so");
        FileTime time = Files.getLastModifiedTime(library);
        Files.setLastModifiedTime(Files.write(library, new byte[100]), time);
        assertThat(runInSlot(3)).contains("unpacking");
    }

    @Test
    void theClassArchiveIsMadeHereAndAgainWhenItIsDamaged() throws Exception {
        runInSlot(0);
        Path archive = runtime().resolve("lib/server/plain.jsa");
        long size = Files.size(archive);
        Files.delete(archive);
        Files.write(archive, new byte[100]);
        assertThat(runInSlot(1)).doesNotContain("unpacking");
        assertThat(Files.size(archive)).isGreaterThan(size / 2);

        Files.delete(archive);
        try (StandInClient client = volunteer(version, 2)) {
            for (Path file : Durable.list(client.project())) {
                if (file.getFileName().toString().startsWith("baton-runtime-classes")) {
                    Files.writeString(file, "damaged");
                }
            }
            assertThat(client.start().awaitSuccess().log()).contains("class archive cannot be made");
        }
        assertThat(runInSlot(3)).doesNotContain("class archive");
    }

    @Test
    void anUnpackedRuntimeGoesWhenNoVersionAndNoJobNeedsIt() throws Exception {
        runInSlot(0);
        Path project = runtime().getParent();
        Path waiting = Files.createDirectory(project.resolve("baton-runtime_00000000000a"));
        Path archive = Files.createFile(project.resolve("baton-runtime_00000000000a.tar.gz"));
        Path running = Files.createDirectories(project.resolve("baton-runtime_00000000000b/bin"));
        Tool.run(new ProcessBuilder("cp", "/bin/sh", running + "/java")).succeeded();
        Process job = new ProcessBuilder(running + "/java", "-c", "read -r line").start();
        try {
            runInSlot(1);
            assertThat(waiting).exists();
            assertThat(running.resolve("java")).exists();
        } finally {
            job.destroy();
            job.waitFor();
        }
        Files.delete(archive);
        assertThat(runInSlot(2)).doesNotContain("unpacking");
        assertThat(runtime()).isNotIn(waiting, running.getParent());
    }

    /** The launcher looks on the PATH first. There, one command after another does its work and kills the unpacking. */
    @Test
    void itSurvivesAKillAfterEachStepOfUnpacking() throws Exception {
        for (String command : List.of("mkdir", "tar", "sync", "mv")) {
            Path bin = Files.createDirectory(directory.resolve(command));
            String script = "#!/bin/sh\nPATH=/usr/bin:/bin " + command + " \"$@\"; kill -KILL $PPID\n";
            Platform.current().setMode(Files.writeString(bin.resolve(command), script), 0755);
            try (StandInClient client = volunteer(version, 0).environment("PATH", bin.toString())) {
                assertThat(client.start().awaitExit()).as(client::log).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
            }
        }
        runInSlot(1);
        assertThat(runtime().getFileName().toString()).doesNotContain(".part");
    }

    /** A power cut can leave a file's size and times without its data, and is followed by another boot. */
    @Test
    void damageThatOnlyANewBootShowsIsRepaired() throws Exception {
        runInSlot(0);
        Path library = runtime().resolve("lib/server/libjvm.so");
        Files.write(library, new byte[(int) Files.size(library)]);
        String now = Tool.run(new ProcessBuilder("stat", "-c", "%s:%z", library.toString()))
                .out();
        Path record = runtime().resolve("verified");
        Files.writeString(
                record,
                Files.readString(record)
                        .replaceFirst("(?m)^" + Files.size(library) + ":.*\n", now)
                        .replaceFirst(".*", "an earlier boot"));
        assertThat(runInSlot(1)).contains("unpacking");
    }

    @Test
    void aDamagedArchivePostponesTheJobWithANotice() throws Exception {
        try (StandInClient client = volunteer(version, 0)) {
            for (Path file : Durable.list(client.project())) {
                if (file.toString().endsWith(".tar.gz")) {
                    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100_000));
                }
            }
            assertThat(client.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
            assertThat(client.read("boinc_temporary_exit")).startsWith("60\n").contains("cannot be unpacked", "notice");
            Files.writeString(client.slot().resolve("baton_starting"), FaultRule.MOST_TRIES + " 1 3\n");
            Files.setLastModifiedTime(client.slot().resolve("baton_starting"), FileTime.fromMillis(0));
            assertThat(client.start().awaitExit().status()).isEqualTo(206);
            assertThat(client.read("boinc_temporary_exit")).isEmpty();
        }
    }

    private Path packLinked(Object... more) throws Exception {
        List<Object> arguments =
                new ArrayList<>(List.of("--main-class", Counter.class.getName(), "--output", "sum.txt"));
        arguments.addAll(List.of(more));
        return Tool.pack(directory, arguments.toArray());
    }

    /** The JVM refuses to start under {@code -Xshare:on} if it cannot use the class archive. */
    private void theNextVersionSharesTheRuntime(Path first, Path jar) throws Exception {
        Path another = Tool.jarOf(GatedSum.class, directory);
        Path next = packLinked(
                "--jar", jar, "--jar", another, "--app-version=1.01", "--plan-class=mt", "--java-option=-Xshare:on");
        long whole = 0;
        long download = 0;
        for (Path file : Durable.list(next)) {
            whole += Files.size(file);
            download += Files.exists(first.resolve(file.getFileName())) ? 0 : Files.size(file);
        }
        assertThat(whole).isLessThan(20_000_000);
        assertThat(download).isLessThan(50_000);
        // A class archive holds the paths of Baton's jars, so it must be made again.
        Files.move(directory.resolve("données boinc"), directory.resolve("moved"));
        try (StandInClient client = AppVersion.install(next, directory.resolve("moved"), 1, List.of())) {
            Path result = client.output("sum.txt");
            assertThat(client.start().awaitSuccess().log()).doesNotContain("unpacking");
            assertThat(result).hasContent("19900 java.sql");
        }
    }

    @Test
    void aLinkedAppGetsItsModulesAndAnswersSignals() throws Exception {
        Path jar = Tool.jarOf(Counter.class, directory);
        Path app = packLinked("--jar", jar);
        try (StandInClient client = volunteer(app, 0)) {
            Path result = client.output("sum.txt");
            client.start().awaitProgress(0.1).process().destroy();
            assertThat(client.awaitExit()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
            assertThat(client.start().awaitSuccess().log()).contains("resuming at step");
            assertThat(result).hasContent("19900 java.sql");
            assertThat(Tool.classesIn(client.project()))
                    .contains("dev/baton/Baton.class", "dev/baton/engine/job/LinkedRuntime.class")
                    .filteredOn(name ->
                            name.matches("(dev/baton/(wrapper|tool|testkit)|picocli|org/apache|com/fasterxml)/.*"))
                    .isEmpty();
        }
        theNextVersionSharesTheRuntime(app, jar);
        assertThat(Tool.run(directory, "rehearse", "--jar", jar, "--main-class", Counter.class.getName())
                        .succeeded()
                        .out())
                .contains("Identical to the unbroken run: sum.txt");
    }

    @Test
    void whatTheServerWouldMisreadIsRefused() throws Exception {
        Path job = shared.resolve("shout");
        assertThat(Tool.run(directory, "package", job, "--app-version", "1.5").err())
                .contains("reads 1.5 as 1.05");
        assertThat(Tool.run(directory, "package", job, "--output", "it's").err())
                .contains("cannot take the file name it's");
        assertThat(Tool.run(shared, "package", job, "--app-version", "1.07", "--plan-class", "mt")
                        .err())
                .contains("never changes");
    }
}
