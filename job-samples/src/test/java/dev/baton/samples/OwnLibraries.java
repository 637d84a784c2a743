package dev.baton.samples;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import dev.baton.Baton;
import dev.baton.Job;
import dev.baton.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import org.jocl.CL;
import org.jocl.cl_command_queue;

/** A linked app with a Jackson and a JNA of its own. It reports, as JSON, what it finds in its JVM. */
public final class OwnLibraries {
    private OwnLibraries() {}

    public static void main(String[] args) throws Exception {
        System.out.println("for standard output");
        switch (args[0]) {
            case "exit" -> System.exit(3);
            case "throw" -> throw new IllegalArgumentException("a bad argument");
            case "prepare" -> {
                Files.writeString(Path.of("preparing"), "");
                Thread.sleep(Long.MAX_VALUE);
            }
            default -> Baton.run(args, OwnLibraries::report);
        }
    }

    private static void report(Job job) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        Map<String, Object> found = new LinkedHashMap<>();
        found.put("heap", Runtime.getRuntime().maxMemory());
        found.put("status", Files.readString(Path.of("/proc/self/status")));
        found.put("jackson", mapper.version().toString());
        found.put("jna", Native.class.getPackage().getSpecificationVersion());
        found.put("xml", XMLInputFactory.newFactory().getClass().getModule().getName());
        // There is no libstdc++.so, so JNA has to search the system's directories for a numbered one.
        found.put("searched", NativeLibrary.getInstance("stdc++").getName());
        switch (job.arguments().get(0)) {
            case "library" -> {
                System.loadLibrary("shipped");
                found.put(
                        "shipped",
                        NativeLibrary.getInstance("shipped")
                                .getFunction("shipped")
                                .invokeInt(new Object[0]));
            }
            case "device" -> {
                var values = job.state().ints("values", 1, i -> 6);
                var triple = job.device()
                        .compile(Source.of("triple.cl", "kernel void triple(global int *x) { x[0] *= 3; }"))
                        .kernel("triple")
                        .over(1)
                        .with(values);
                job.loop(2, step -> triple.launch());
                found.put("finish", CL.clFinish(job.device().unwrap(cl_command_queue.class)));
                found.put("value", values.read()[0]);
            }
            default -> {}
        }
        job.output("found.json").write(mapper.writeValueAsString(found));
    }
}
