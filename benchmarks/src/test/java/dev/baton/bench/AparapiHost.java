package dev.baton.bench;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Aparapi peer, with explicit transfers so that a step copies nothing: {@code STEPS ROUNDS ITEMS}. */
final class AparapiHost extends Kernel {
    private static volatile boolean quit;

    final int[] cells;
    final int rounds;
    long step;

    private AparapiHost(int rounds, int items) {
        this.rounds = rounds;
        cells = new int[items];
    }

    @Override
    public void run() {
        int x = cells[getGlobalId()] + (int) step + getGlobalId();
        for (int i = 0; i < rounds; i++) {
            x = (x ^ x >>> 15) * 1664525 + 1013904223;
        }
        cells[getGlobalId()] = x;
    }

    public static void main(String[] args) throws IOException {
        AparapiHost kernel = new AparapiHost(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        Range range = OpenCLDevice.listDevices(Device.TYPE.CPU).get(0).createRange(kernel.cells.length);
        kernel.setExplicit(true);
        kernel.put(kernel.cells);
        for (long steps = Long.parseLong(args[0]); kernel.step < steps && !quit; kernel.step++) {
            kernel.execute(range);
        }
        if (!kernel.isRunningCL()) {
            throw new IllegalStateException("Aparapi fell back to Java threads");
        }
        kernel.get(kernel.cells);
        ByteBuffer bytes = ByteBuffer.allocate(4 * kernel.cells.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(kernel.cells);
        Files.write(Path.of("cells"), bytes.array());
        kernel.dispose();
    }
}
