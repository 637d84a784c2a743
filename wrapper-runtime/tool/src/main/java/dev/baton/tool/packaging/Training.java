package dev.baton.tool.packaging;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.client.AppMain;
import dev.baton.engine.client.LaunchGuard;
import dev.baton.engine.client.SharedMemory;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Jvm;
import dev.baton.engine.xml.XmlText;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.run.WrapperMain;
import dev.baton.wrapper.zip.Zipper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Runs short jobs as the distribution is built, to list the classes for a {@link ClassDataArchive}. */
final class Training {
    /** The kinds of job that have an archive. */
    enum Job {
        /** Process tasks alone. */
        PLAIN,
        /** Zips and kernel tasks too. */
        WRAPPER,
        APP;

        /** Those that a launcher starts. Each loads all the classes of the one before it. */
        static List<Job> of(Launcher.Kind kind) {
            return kind == Launcher.Kind.APP ? List.of(APP) : List.of(PLAIN, WRAPPER);
        }
    }

    private static final String JOB = """
            <?xml version="1.0" encoding="UTF-8"?>
            <job_desc>
              %2$s
              <task><application>%1$s</application><command_line>-version</command_line><setenv>A=$A:$PWD</setenv>
                <stdout_filename>out</stdout_filename><checkpoint_filename>out</checkpoint_filename>
                <fraction_done_filename>done</fraction_done_filename><weight>2.5</weight><multi_process/></task>
            </job_desc>
            """;
    private static final String ZIPS = """
            <unzip_input><zipfilename>in.zip</zipfilename></unzip_input>
            <zip_output><zipfilename>out.zip</zipfilename><filename>out</filename></zip_output>
            """;
    private static final String KERNEL_TASK = """
            <kernel_task><source>k.cl</source><buffer name="a" type="int" count="8" output="a"/><steps>9</steps>
              <launch kernel="k" global="8" args="a $STEP 1.5f"/></kernel_task>
            """;
    private static final String KERNEL = "kernel void k(global int *a, long s, float f) { a[get_global_id(0)] += s; }";

    /** A linked app. With an argument, it uses a device. */
    static final class App {
        private App() {}

        public static void main(String[] args) {
            Baton.run(args, job -> {
                long[] sum = job.state().host("sum", new long[1]);
                if (args.length == 0) {
                    job.loop(9, step -> sum[0] += step);
                } else {
                    var array = job.state().ints("a", 8, index -> 0);
                    var kernel = job.device().compile(Source.of("k.cl", KERNEL)).kernel("k");
                    job.loop(9, step -> kernel.over(8).with(array, step, 1.5f).launch());
                    job.output("a").write(array);
                }
                job.output("sum").write(String.valueOf(sum[0]));
            });
        }
    }

    private final RuntimeComponents components;
    private final Path scratch;
    private final Set<String> classes = new LinkedHashSet<>();
    private int slots;

    Training(RuntimeComponents components, Path scratch) {
        this.components = components;
        this.scratch = scratch;
    }

    void listWrappersClasses(Path image) throws IOException {
        classes.clear();
        Path java = ClassDataArchive.java(image);
        // The second kernel task finds its program in the project's cache.
        for (String more : List.of("", ZIPS, KERNEL_TASK, KERNEL_TASK)) {
            Path slot = newSlot(Job.WRAPPER);
            Files.writeString(scratch.resolve("job.xml"), JOB.formatted(XmlText.escape(java), more));
            Files.writeString(slot.resolve("job.xml"), "<soft_link>../job.xml</soft_link>\n");
            Files.writeString(slot.resolve("k.cl"), KERNEL);
            Path input = Files.writeString(scratch.resolve("input"), "text");
            Zipper.write(slot.resolve("in.zip"), List.of(input), Platform.current(), () -> {});
            String main = RuntimeComponents.MODULE + "/" + WrapperMain.class.getName();
            run(java, slot, more.equals(KERNEL_TASK), List.of(Launcher.NO_LOGGING_SET_UP, "-m", main));
            Files.write(components.classesOf(more.isEmpty() ? Job.PLAIN : Job.WRAPPER), classes);
        }
    }

    /** An app has the engine on its class path, and so runs on this JVM's JDK and not on the wrapper's image. */
    void listAppsClasses() throws IOException {
        classes.clear();
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        for (Component component : List.of(Component.ENGINE, Component.JNA, Component.TOOL)) {
            classPath.add(components.jar(component).toString());
        }
        Path natives = components.natives(Target.host());
        List<String> arguments =
                new ArrayList<>(List.of(RuntimeImage.FOR_BATONS_JNA.strip().split(" ", -1)));
        arguments.addAll(List.of(
                "-Djava.library.path=" + natives,
                "-Djna.nosys=false",
                "-D" + AppMain.PROPERTY + "=" + App.class.getName(),
                "-cp",
                classPath.toString(),
                AppMain.class.getName()));
        run(Jvm.java(), newSlot(Job.APP), false, arguments);
        arguments.add("device");
        for (int round = 0; round < 2; round++) {
            run(Jvm.java(), newSlot(Job.APP), true, arguments);
        }
        classes.removeIf(line -> line.contains("dev/baton/tool/"));
        Files.write(components.classesOf(Job.APP), classes);
    }

    /** Each kind of job has a project of its own, and so at first an empty kernel cache. */
    private Path newSlot(Job job) throws IOException {
        Path project = Files.createDirectories(scratch.resolve(job.name()));
        Path slot = Files.createDirectories(scratch.resolve("slot" + slots++));
        Files.writeString(
                slot.resolve(Slot.INIT_DATA),
                "<app_init_data><project_dir>" + XmlText.escape(project)
                        + "</project_dir><rsc_disk_bound>1e9</rsc_disk_bound><shm_key>-1</shm_key><project_preferences><a>1</a></project_preferences>"
                        + "<user_name>a</user_name><client_pid>"
                        + Platform.current().pid() + "</client_pid><wu_cpu_time>0.5</wu_cpu_time></app_init_data>");
        Files.write(slot.resolve(Slot.MAPPED_FILE), new byte[SharedMemory.SIZE]);
        return slot;
    }

    private void run(Path java, Path slot, boolean device, List<String> arguments) throws IOException {
        Path list = scratch.resolve("classes");
        List<String> command = new ArrayList<>(List.of(java.toString(), "-XX:DumpLoadedClassList=" + list));
        command.addAll(Jvm.MODEST);
        if (!Target.host().windows()) {
            // Taking over from the launcher has classes of its own. Any open descriptor will do for the saved output.
            command.addAll(List.of(
                    "-XX:-CreateCoredumpOnCrash",
                    "-D" + LaunchGuard.PROPERTY + "=true",
                    "-D" + LaunchGuard.SAVED_OUTPUT + "=0"));
        }
        command.addAll(arguments);
        ProcessBuilder job = new ProcessBuilder(command);
        job.environment().put("POCL_CACHE_DIR", scratch.resolve("pocl").toString());
        try {
            Subprocess.run(job.directory(slot.toFile()));
        } catch (BatonException e) {
            // A job with a device fails where there is no OpenCL. It has loaded most of its classes by then.
            if (!device) {
                throw e;
            }
        }
        for (String line : Files.readAllLines(list)) {
            classes.add(line.replaceFirst(" id: \\d+$", ""));
        }
    }
}
