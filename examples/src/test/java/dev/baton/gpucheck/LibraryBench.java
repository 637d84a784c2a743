package dev.baton.gpucheck;

import dev.baton.examples.Unpacked;
import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The library beside JOCL and C, for {@code scripts/bench}. Arguments: a scratch folder that holds the C host {@code search}
 * and the spinning layer {@code faults.so}, then {@code calls}, {@code features}, {@code search}, {@code slices} or {@code spin}.
 */
public final class LibraryBench {
    private static final int ROUNDS = 3;
    private static final double SECONDS = 2;

    private final Path scratch;

    /** One thread stands for the device, so that the host has a core to itself, as it has beside a GPU. */
    private final Place pocl;

    private LibraryBench(Path scratch) {
        this.scratch = scratch;
        pocl = warm(Place.pocl("pthread"), Map.of("POCL_MAX_PTHREAD_COUNT", "1", "OCL_ICD_VENDORS", "pocl.icd"));
    }

    public static void main(String[] args) throws IOException {
        LibraryBench bench = new LibraryBench(Path.of(args[0]));
        switch (args[1]) {
            case "calls" -> bench.calls();
            case "features" -> bench.features();
            case "search" -> bench.search();
            case "slices" -> bench.slices();
            default -> SpinCheck.print(bench.scratch, bench.spinning(0));
        }
    }

    private Place warm(Place place, Map<String, String> more) {
        Map<String, String> environment = new HashMap<>(place.environment());
        environment.put(
                "POCL_CACHE_DIR",
                scratch.resolve("cache-" + place.name().replace(' ', '-')).toString());
        environment.putAll(more);
        return new Place(place.name(), place.initData(), environment);
    }

    /** The layer's card, on which each launch takes this long. The kernels run on the host's own thread. */
    private Place spinning(int micros) {
        return warm(
                new Place("the layer", Place.gpu("NVIDIA", 0).initData(), Map.of()),
                Map.of(
                        "OPENCL_LAYERS",
                        scratch + "/faults.so",
                        "OCL_ICD_VENDORS",
                        "pocl.icd",
                        "POCL_DEVICES",
                        "basic",
                        "CARD_KERNEL_MICROS",
                        "" + micros));
    }

    private static void row(Object... cells) {
        System.out.println(Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }

    private static void heading(String... titles) {
        System.out.println();
        row((Object[]) titles);
        row(Collections.nCopies(titles.length, "---").toArray());
    }

    static String time(double micros) {
        return micros < 2000 ? "%.1f µs".formatted(micros) : "%.1f ms".formatted(micros / 1000);
    }

    private void calls() throws IOException {
        int rounds = Calls.calibrate(scratch, pocl);
        List<Calls.Row> rows = Calls.allRows();
        Map<Calls.Host, double[]> best = new HashMap<>();
        for (int round = 0; round < 2; round++) {
            for (Calls.Host host : Calls.Host.values()) {
                best.merge(
                        host,
                        Calls.measure(scratch, pocl, host, rounds, rows.size()),
                        (a, b) -> IntStream.range(0, a.length)
                                .mapToDouble(i -> Math.min(a[i], b[i]))
                                .toArray());
            }
        }
        heading("In each step", "Baton", "JOCL", "Baton's time against JOCL's");
        for (int i = 0; i < rows.size(); i++) {
            double baton = best.get(Calls.Host.BATON)[i];
            double jocl = best.get(Calls.Host.JOCL)[i];
            row(rows.get(i).title(), time(baton), time(jocl), "%.2f".formatted(baton / jocl));
        }
    }

    /** The first run of each fills the caches. */
    private void features() throws IOException {
        heading("Through the library", "Time", "Ten times as many");
        for (Features.Feature feature : Features.Feature.values()) {
            Features.run(scratch, pocl, feature, feature == Features.Feature.HITS ? 10 : 1);
            row(
                    "%,d %s".formatted(feature.size, feature.counted),
                    "%.0f ms".formatted(Features.run(scratch, pocl, feature, 1)),
                    "%.0f ms".formatted(Features.run(scratch, pocl, feature, 10)));
        }
    }

    private void search() throws IOException {
        long seeds = Search.seedsFor(scratch, pocl, SECONDS);
        heading(
                "Search",
                "Seeds in a slice",
                "Baton, million a second",
                "C",
                "Against C",
                "Baton, share of a core",
                "C");
        for (long slice : new long[] {256, 2560, 25_600}) {
            beside("PoCL", pocl, Math.min(seeds / slice, 300_000) * slice, slice, ROUNDS);
        }
        for (int micros : new int[] {100, 1000}) {
            beside(
                    "The spinning layer, " + micros + " µs a launch",
                    spinning(micros),
                    256L * 20_000_000 / micros,
                    256,
                    1);
        }
    }

    private void beside(String title, Place place, long seeds, long slice, int rounds) throws IOException {
        List<Search.Result> baton = new ArrayList<>();
        List<Search.Result> c = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            baton.add(Search.run(scratch, place, seeds, slice));
            ProcessBuilder host = new ProcessBuilder(
                    scratch + "/search",
                    "examples/src/main/resources/dev/baton/examples/search.cl",
                    "" + seeds,
                    "" + slice,
                    "" + Search.ZEROS);
            host.environment().putAll(place.environment());
            c.add(Search.Result.parse(Measure.output(host)));
        }
        Search.Result ours = fastest(baton);
        Search.Result theirs = fastest(c);
        if (ours.hits() != theirs.hits()) {
            throw new IllegalStateException("Baton found " + ours.hits() + " hits, and C " + theirs.hits());
        }
        row(
                title,
                slice,
                "%.2f".formatted(ours.rate() / 1e6),
                "%.2f".formatted(theirs.rate() / 1e6),
                "%.2f×".formatted(ours.rate() / theirs.rate()),
                "%.1f%%".formatted(100 * ours.cpuShare()),
                "%.1f%%".formatted(100 * theirs.cpuShare()));
    }

    private static Search.Result fastest(List<Search.Result> results) {
        return Collections.max(results, Comparator.comparingDouble(Search.Result::rate));
    }

    /** The fixed sizes are powers of two, from about 1 ms to about 250 ms. */
    private void slices() throws IOException {
        heading("Driver", "Baton's slices, million a second", "The best fixed size", "Its rate", "Against it");
        for (Place driver : Unpacked.drivers(scratch)) {
            Place place = warm(driver, Map.of());
            long seeds = Search.seedsFor(scratch, place, 2 * SECONDS);
            long longest = Long.highestOneBit(Math.min(1 << 30, Math.max(256, seeds / 12)));
            seeds -= seeds % longest;
            Map<Long, Double> rates = new HashMap<>();
            for (int round = 0; round < 2; round++) {
                for (long slice : new long[] {longest >> 8, 0, longest >> 4, longest}) {
                    rates.merge(slice, Search.run(scratch, place, seeds, slice).rate(), Math::max);
                }
            }
            double sized = rates.remove(0L);
            var best = Collections.max(rates.entrySet(), Map.Entry.comparingByValue());
            row(
                    driver.name(),
                    "%.4g".formatted(sized / 1e6),
                    best.getKey(),
                    "%.4g".formatted(best.getValue() / 1e6),
                    "%.1f%%".formatted(100 * sized / best.getValue()));
        }
    }
}
