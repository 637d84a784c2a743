package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Jvm;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import dev.baton.tool.rehearsal.AppVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A linked app that brings other versions of Baton's libraries, and what its launcher does for it. */
class OwnLibrariesIT {
    @TempDir
    static Path shared;

    private static Path version;
    private static int slots;

    @TempDir
    Path directory;

    @BeforeAll
    static void packageTheApp() throws Exception {
        List<Object> arguments = new ArrayList<>(List.of("--jar", Tool.jarOf(OwnLibraries.class, shared)));
        // Users pass whatever Maven lists, and so Baton's own jars too.
        classPath("4.5.2").stream()
                .filter(jar ->
                        jar.matches(".*/(jackson|jna|jocl|jcuda|wrapper-api|baton-engine|baton-testkit)[^/]*\\.jar"))
                .forEach(jar -> arguments.addAll(List.of("--jar", jar)));
        arguments.addAll(List.of("--main-class", OwnLibraries.class.getName(), "--output", "found.json"));
        version = Tool.pack(shared, arguments.toArray());
    }

    /** What Maven gives an app that names these versions, and has no other Jackson. */
    private static List<String> classPath(String jna) throws IOException {
        return Stream.concat(
                        Durable.list(Tool.OTHER_VERSIONS).stream()
                                .map(Path::toString)
                                .filter(jar -> jar.contains("/jackson-") || jar.endsWith("/jna-" + jna + ".jar")),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(jar -> !jar.matches(".*/(jackson|woodstox|stax2|jna)-[^/]*\\.jar")))
                .collect(Collectors.toList());
    }

    private static synchronized StandInClient packaged(String what) throws IOException {
        return AppVersion.install(version, shared.resolve("data"), slots++, List.of(what));
    }

    private static JsonNode found(StandInClient client) throws IOException {
        Path result = client.output("found.json");
        client.moveTo(Place.pocl("pthread")).start().awaitSuccess();
        return new ObjectMapper().readTree(result.toFile());
    }

    private static void assertUndisturbed(JsonNode found, String jna) {
        assertThat(found.get("jackson").asText()).isEqualTo("2.12.7");
        assertThat(found.get("jna").asText()).startsWith(jna.substring(0, 1));
        assertThat(found.get("xml").asText()).isEqualTo("java.xml");
        assertThat(found.get("searched").asText()).isEqualTo("stdc++");
        assertThat(found.get("finish").asInt(-1)).isZero();
        assertThat(found.get("value").asInt()).isEqualTo(54);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4.5.2", "5.8.0"})
    void bothWorkOnAClassPath(String jna) throws Exception {
        String classPath = String.join(File.pathSeparator, classPath(jna));
        String temporary = "-Djava.io.tmpdir=" + directory;
        try (StandInClient client = StandInClient.forProgram(
                directory, Jvm.java(), temporary, "-cp", classPath, OwnLibraries.class.getName(), "device")) {
            // Without a launcher, a JVM reserves more than a client with little swap allows.
            assertUndisturbed(found(client.swap(0)), jna);
        }
    }

    @Test
    void bothWorkInAPackage() throws Exception {
        try (StandInClient client = packaged("device")) {
            assertUndisturbed(found(client), "4.5.2");
            assertThat(client.log()).doesNotContain("for standard output");
            assertThat(Tool.classesIn(client.project())).noneMatch(name -> name.startsWith("dev/baton/testkit/"));
        }
    }

    @Test
    void theHeapFollowsTheMemoryBound() throws Exception {
        long bound = 300 << 20;
        try (StandInClient client = packaged("report").set("rsc_memory_bound", bound + ".000000")) {
            JsonNode found = found(client);
            assertThat(found.get("heap").asLong()).isBetween(bound * 9 / 10, bound);
            assertThat(LauncherIT.virtualSize(found.get("status").asText())).isLessThan(bound + (512 << 20));
        }
    }

    @Test
    void theProjectsLibrariesLoadButDoNotReplaceTheRuntimes() throws Exception {
        try (StandInClient client = packaged("library").environment("LD_LIBRARY_PATH", LauncherIT.CLIENTS_PATH)) {
            Path slot = client.slot();
            Tool.library(slot.resolve("libstdc++.so.6"), "int too_old;");
            Tool.library(slot.resolve("libhelper.so"), "int helper(void) { return 42; }");
            Tool.library(
                    slot.resolve("libshipped.so"),
                    "int helper(void); int shipped(void) { return helper(); }",
                    "-L" + slot,
                    "-lhelper");
            assertThat(found(client).get("shipped").asInt()).isEqualTo(42);
        }
    }

    @Test
    void theAppsOwnFailureIsNotPostponed() throws Exception {
        try (StandInClient exits = packaged("exit");
                StandInClient throwing = packaged("throw")) {
            assertThat(exits.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.ERROR, 3));
            assertThat(throwing.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.ERROR, 1));
            assertThat(throwing.log()).contains("IllegalArgumentException: a bad argument");
        }
    }

    @Test
    void aTermBeforeTheJobOpensIsExcused() throws Exception {
        try (StandInClient client = packaged("prepare")) {
            client.start().await("it prepares", () -> Files.exists(client.slot().resolve("preparing")));
            client.process().destroy();
            client.awaitExit();
            assertThat(client.read("boinc_temporary_exit").strip().lines())
                    .hasSize(2)
                    .startsWith("1");
        }
    }
}
