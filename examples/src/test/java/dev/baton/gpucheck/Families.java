package dev.baton.gpucheck;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Runs a kernel for each family of built-ins and each kind of parameter, and compares two places' results. */
final class Families {
    static final String OPTIONS = "-DFROM_THE_OPTIONS=7";
    static final String CUDA_OPTIONS = "--fmad=false";

    private static final int ITEMS = 16;
    private static final int PRIME = 263;

    /** A work item's results: for each, how closely it must agree, then its bits. */
    private static final int LONGS = 2 * 96;

    private static final long EXACT = 1;
    private static final long NEAR = 2;

    private Families() {}

    /** The app. Its argument is the folder with the PTX. It writes a line for each kernel, with all its results. */
    public static void main(String[] args) {
        Baton.run(args, job -> {
            Device device = job.device(Api.valueOf(System.getenv(WithPtx.API)));
            Source source = Source.resource("families.cl").options(OPTIONS);
            Program program = device.compile(source, Source.file(Path.of(args[0], "families.cl.ptx")));
            Program twins = device.compile(source, Source.file(Path.of(args[0], "families.cu.ptx")));
            StringBuilder lines = new StringBuilder();
            arguments(device).forEach((name, rest) -> {
                int items = name.equals("prime_size") ? PRIME : ITEMS;
                DeviceArray<long[]> out = device.array(ElementType.LONG, (long) items * LONGS);
                Kernel kernel = (name.startsWith("cuda_") ? twins : program).kernel(name);
                if (items == ITEMS && !name.equals("work_items")) {
                    kernel.groups(8);
                }
                kernel.over(items)
                        .with(Stream.concat(Stream.of(out), rest.stream()).toArray())
                        .launch();
                lines.append(name);
                LongStream.of(out.read()).forEach(value -> lines.append(' ').append(value));
                lines.append('\n');
            });
            job.output("results").write(lines.toString());
        });
    }

    /** Each kernel's arguments after the first. */
    private static Map<String, List<Object>> arguments(Device device) {
        DeviceArray<int[]> given = device.copyOf(IntStream.range(100, 116).toArray());
        DeviceArray<int[]> plain = device.copyOf(IntStream.range(-50, -34).toArray());
        float nearOne = 1 + 0x1p-12f;
        Map<String, List<Object>> all = new LinkedHashMap<>();
        all.put("scalars", List.of((byte) -3, (short) -2, -70_000, -1L << 40, 0.1f, 1e100));
        all.put(
                "pointers",
                List.of(
                        given,
                        local(ElementType.BYTE, 9),
                        local(ElementType.FLOAT, 32),
                        plain,
                        local(ElementType.LONG, 8)));
        all.put("calls_a_kernel", List.of(given, plain));
        all.put("atomics", List.of(device.array(ElementType.INT, 2)));
        all.put("loads_and_copies", List.of(plain));
        all.put("language", List.of(nearOne));
        for (String name :
                "work_items prime_size integers conversions maths native_maths common_and_geometric relational vectors"
                        .split(" ", -1)) {
            all.put(name, List.of());
        }
        all.put("cuda_types", List.of((byte) -3, -5L << 40, 0.3f));
        all.put("cuda_shared", List.of(local(ElementType.INT, 8)));
        all.put("cuda_unfused", List.of(nearOne));
        return all;
    }

    private static Kernel.Local local(ElementType<?> type, int count) {
        return new Kernel.Local(type, count);
    }

    /** Each kernel's results in a place, whose environment names the API. */
    static Map<String, long[]> run(Path scratch, Path ptx, Place place) throws IOException {
        Map<String, long[]> results = new LinkedHashMap<>();
        try (var client =
                StandInClient.forApp(Files.createTempDirectory(scratch, "job"), Families.class, ptx.toString())) {
            for (String line :
                    client.moveTo(place).start().awaitSuccess().read("results").split("\n")) {
                String[] words = line.split(" ", -1);
                results.put(
                        words[0],
                        Stream.of(words).skip(1).mapToLong(Long::parseLong).toArray());
            }
        }
        return results;
    }

    /** The results of one kernel that differ by more than they may, in words. */
    static List<String> differences(long[] opencl, long[] cuda) {
        List<String> found = new ArrayList<>(opencl[0] == 0 ? List.of("there are no results") : List.of());
        for (int at = 0; at < opencl.length; at += 2) {
            boolean exact = opencl[at] <= EXACT;
            double a = Double.longBitsToDouble(opencl[at + 1]);
            double b = Double.longBitsToDouble(cuda[at + 1]);
            boolean agree = opencl[at + 1] == cuda[at + 1]
                    || (!exact && Math.abs(a - b) <= (opencl[at] == NEAR ? 4e-6 : 1e-3) * Math.max(Math.abs(a), 0.1));
            if (!agree || opencl[at] != cuda[at]) {
                found.add("result " + at % LONGS / 2 + " of item " + at / LONGS + " is "
                        + (exact ? opencl[at + 1] + " on OpenCL and " + cuda[at + 1] : a + " on OpenCL and " + b)
                        + " on CUDA");
            }
        }
        return found;
    }
}
