package dev.baton.bench;

import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/**
 * The JOCL peer: {@code loop STEPS ROUNDS ITEMS FINISH_EVERY} is the usual loop, and {@code state CELLS} saves and
 * restores in the plain way.
 */
final class JoclHost {
    private static volatile boolean quit;

    private final cl_context context;
    private final cl_command_queue queue;
    private final ByteBuffer values;
    private final cl_mem cells;

    @SuppressWarnings("deprecation")
    private JoclHost(int count) {
        CL.setExceptionsEnabled(true);
        cl_platform_id[] platform = new cl_platform_id[1];
        cl_device_id[] device = new cl_device_id[1];
        CL.clGetPlatformIDs(1, platform, null);
        CL.clGetDeviceIDs(platform[0], CL.CL_DEVICE_TYPE_ALL, 1, device, null);
        context = CL.clCreateContext(null, 1, device, null, null, null);
        queue = CL.clCreateCommandQueue(context, device[0], 0, null);
        values = ByteBuffer.allocateDirect(4 * count);
        cells = CL.clCreateBuffer(context, CL.CL_MEM_COPY_HOST_PTR, values.capacity(), Pointer.to(values), null);
    }

    public static void main(String[] args) throws IOException {
        if (args[0].equals("state")) {
            new JoclHost(Integer.parseInt(args[1])).state();
        } else {
            int items = Integer.parseInt(args[3]);
            new JoclHost(items)
                    .loop(Long.parseLong(args[1]), Integer.parseInt(args[2]), items, Integer.parseInt(args[4]));
        }
    }

    private void loop(long steps, int rounds, int items, int finishEvery) throws IOException {
        cl_program program = CL.clCreateProgramWithSource(
                context, 1, new String[] {Files.readString(Path.of("advance.cl"))}, null, null);
        CL.clBuildProgram(program, 0, null, null, null, null);
        cl_kernel kernel = CL.clCreateKernel(program, "advance", null);
        long due = System.currentTimeMillis() + 600_000;
        for (long step = 0; step < steps && !quit; step++) {
            CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(cells));
            CL.clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {rounds}));
            CL.clSetKernelArg(kernel, 2, Sizeof.cl_long, Pointer.to(new long[] {step}));
            CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {items}, null, 0, null, null);
            if ((step + 1) % finishEvery == 0) {
                CL.clFinish(queue);
            }
            if (System.currentTimeMillis() > due) {
                save();
                due += 600_000;
            }
        }
        save();
    }

    private void save() throws IOException {
        CL.clEnqueueReadBuffer(queue, cells, true, 0, values.capacity(), Pointer.to(values), 0, null, null);
        try (FileChannel file = Durable.create(Path.of("cells"))) {
            Durable.write(file, values.clear());
            file.force(true);
        }
    }

    private void state() throws IOException {
        double began = Meter.now();
        for (int i = 0; i < StateBench.SAVES; i++) {
            save();
        }
        System.err.println("paused " + (Meter.now() - began) / StateBench.SAVES);
        began = Meter.now();
        try (FileChannel file = FileChannel.open(Path.of("cells"))) {
            ByteBuffer bytes = Durable.read(file, 0, ByteBuffer.allocateDirect(values.capacity()));
            cl_mem restored = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes.capacity(), null, null);
            CL.clEnqueueWriteBuffer(queue, restored, true, 0, bytes.capacity(), Pointer.to(bytes), 0, null, null);
        }
        System.err.println("restored " + (Meter.now() - began));
    }
}
