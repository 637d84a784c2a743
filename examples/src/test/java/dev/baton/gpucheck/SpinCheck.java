package dev.baton.gpucheck;

import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** What Baton costs on a driver that spins. */
final class SpinCheck {
    private static final int SECONDS = 6;
    private static final int QUITS = 3;

    private SpinCheck() {}

    static void print(Path scratch, Place layer) throws IOException {
        System.out.println("\n| Each step | Kernel | Share of a core | Card busy | Most work queued | Quit to exit |");
        System.out.println("| --- ".repeat(6) + "|");
        for (int micros : new int[] {200, 1000, 10_000, 200_000}) {
            row(scratch, layer, "Launches", "launch", micros);
        }
        for (int micros : new int[] {1000, 10_000}) {
            row(scratch, layer, "Launches and reads", "read", micros);
        }
        row(scratch, layer, "Launches and calls `clFinish`", "blocking", 1000);
    }

    private static void row(Path scratch, Place layer, String title, String what, int micros) throws IOException {
        Map<String, String> environment = new HashMap<>(layer.environment());
        environment.put("CARD_KERNEL_MICROS", "" + micros);
        Place place = new Place(layer.name(), layer.initData(), environment);
        Measure.Result result = Measure.run(scratch, place, what, 32, what.equals("read") ? 3 * SECONDS : SECONDS);
        long[] quits = new long[QUITS];
        long queued;
        try (var client = Measure.client(scratch, place, what, 32, 3600)) {
            for (int i = 0; i < QUITS; i++) {
                int before = client.log().length();
                client.start().await("it is warm", () -> client.log().indexOf("warm", before) >= 0);
                // Otherwise every quit would come at the same point of a kernel.
                LockSupport.parkNanos((300 + 43 * i) * 1_000_000L);
                long began = System.nanoTime();
                client.quit();
                quits[i] = (System.nanoTime() - began) / 1_000_000;
            }
            queued = Pattern.compile("at most (\\d+) ms")
                    .matcher(client.log())
                    .results()
                    .mapToLong(match -> Long.parseLong(match.group(1)))
                    .max()
                    .orElseThrow();
        }
        Arrays.sort(quits);
        System.out.printf(
                "| %s | %s ms | %.1f%% | %.1f%% | %d ms | %d ms |%n",
                title,
                micros / 1000.0,
                100 * result.cpuShare(),
                micros / 1e4 / result.seconds(),
                queued,
                quits[QUITS / 2]);
    }
}
