package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.client.LaunchGuard;
import dev.baton.engine.client.SharedMemory;
import dev.baton.engine.client.Slot;
import dev.baton.engine.xml.XmlText;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.run.WrapperMain;
import dev.baton.wrapper.zip.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes the image's class-data archive from the classes that a short job really loads. */
final class ClassDataArchive {
    private static final String JOB = """
            <?xml version="1.0" encoding="UTF-8"?>
            <job_desc>
              <unzip_input><zipfilename>in.zip</zipfilename></unzip_input>
              <task><application>%1$s</application><command_line>-version</command_line><setenv>A=$A:$PWD</setenv>
                <stdout_filename>out</stdout_filename><checkpoint_filename>out</checkpoint_filename>
                <fraction_done_filename>done</fraction_done_filename><weight>2.5</weight><multi_process/></task>
              %2$s
              <zip_output><zipfilename>out.zip</zipfilename><filename>out</filename></zip_output>
            </job_desc>
            """;
    private static final String KERNEL_TASK = """
            <kernel_task><source>k.cl</source><buffer name="a" type="int" count="8" output="a"/><steps>9</steps>
              <launch kernel="k" global="8" args="a $STEP 1.5f"/></kernel_task>
            """;

    private ClassDataArchive() {}

    static Path java(Path image) {
        return image.resolve("bin").resolve(Platform.current().programName("java"));
    }

    /** For a linked app. Classes from jars cannot be archived, because the archive would hold the jars' paths. */
    static void ofJdkClasses(Path image, List<String> wrappersClasses, Path scratch) throws IOException {
        Set<String> classes = new LinkedHashSet<>(Files.readAllLines(image.resolve("lib/classlist")));
        for (String line : wrappersClasses) {
            // Other lines describe lambdas, in a form that differs between JDKs.
            if (line.matches("(javax?|jdk|sun)/\\S+|@lambda-form-invoker .*")) {
                classes.add(line);
            }
        }
        Path list = Files.write(Files.createDirectories(scratch).resolve("classes"), classes);
        Subprocess.run(java(image), "-Xshare:dump", "-XX:SharedClassListFile=" + list);
    }

    /** For the wrapper. Returns the names of its classes. */
    static List<String> train(Path image, Path scratch, int feature) throws IOException {
        Path list = Files.createDirectories(scratch).resolve("classes");
        // The kernel task fails where there is no OpenCL. It has loaded most of its classes by then.
        Set<String> classes = new LinkedHashSet<>();
        for (String extra : List.of("", KERNEL_TASK)) {
            runJob(image, scratch.resolve("slot" + extra.length()), list, extra);
            for (String line : Files.readAllLines(list)) {
                classes.add(line.replaceFirst(" id: \\d+$", ""));
            }
        }
        Files.write(list, classes);
        List<Object> dump = new ArrayList<>(
                List.of(java(image), "-Xshare:dump", "-XX:SharedClassListFile=" + list, "-Xmx128m", "-XX:+UseG1GC"));
        dump.addAll(
                feature >= 22
                        ? List.of("-m", RuntimeComponents.MODULE + "/" + WrapperMain.class.getName())
                        : List.of());
        Subprocess.run(dump.toArray());
        return List.copyOf(classes);
    }

    private static void runJob(Path image, Path slot, Path list, String extra) throws IOException {
        Files.createDirectories(slot);
        Files.writeString(slot.resolve("job.xml"), JOB.formatted(XmlText.escape(java(image)), extra));
        Files.writeString(
                slot.resolve("k.cl"), "kernel void k(global int *a, long s, float f) { a[get_global_id(0)] += s; }");
        Files.writeString(
                slot.resolve(Slot.INIT_DATA),
                "<app_init_data><shm_key>-1</shm_key><project_preferences><a>1</a></project_preferences>"
                        + "<user_name>a</user_name><client_pid>"
                        + Platform.current().pid() + "</client_pid><wu_cpu_time>0.5</wu_cpu_time></app_init_data>");
        Files.write(slot.resolve(Slot.MAPPED_FILE), new byte[SharedMemory.SIZE]);
        Path input = Files.writeString(slot.resolveSibling("input"), "text");
        Zipper.write(slot.resolve("in.zip"), List.of(input), Platform.current(), () -> {});
        List<String> command = new ArrayList<>(List.of(java(image).toString(), "-XX:DumpLoadedClassList=" + list));
        if (!Target.host().windows()) {
            // Taking over from the launcher has classes of its own. Any open descriptor will do for the saved output.
            command.addAll(List.of(
                    "-XX:-CreateCoredumpOnCrash",
                    "-D" + LaunchGuard.PROPERTY + "=true",
                    "-D" + LaunchGuard.SAVED_OUTPUT + "=0"));
        }
        command.addAll(List.of("-m", RuntimeComponents.MODULE + "/" + WrapperMain.class.getName()));
        ProcessBuilder job = new ProcessBuilder(command);
        job.environment().put("POCL_CACHE_DIR", slot.resolve("pocl").toString());
        try {
            Subprocess.run(job.directory(slot.toFile()));
        } catch (BatonException e) {
            if (extra.isEmpty()) {
                throw e;
            }
        }
    }
}
