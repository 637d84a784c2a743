package dev.baton.shims.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/** An OpenCL device. */
public final class ClDevice implements Gpu {
    private static final int UUID_KHR = 0x106A;
    private static final int PCI_BUS_INFO_KHR = 0x410F;
    private static final int CAPABILITY_MAJOR_NV = 0x4000;
    private static final int CAPABILITY_MINOR_NV = 0x4001;
    private static final int PCI_BUS_NV = 0x4008;
    private static final int PCI_SLOT_NV = 0x4009;
    private static final int PCI_DOMAIN_NV = 0x400A;
    private static final int TOPOLOGY_AMD = 0x4037;
    private static final int BOARD_NAME_AMD = 0x4038;

    /** One of the {@code clGet*Info} calls, with its object and name bound. */
    interface Query {
        int ask(long size, @Nullable Pointer value, long @Nullable [] sizeOut);

        /** The answer; no bytes if the driver has none. */
        default ByteBuffer bytes() {
            long[] size = new long[1];
            byte[] value = new byte[succeeds(() -> ask(0, null, size)) ? (int) size[0] : 0];
            boolean answered = value.length > 0 && succeeds(() -> ask(value.length, Pointer.to(value), null));
            return ByteBuffer.wrap(answered ? value : new byte[0]).order(ByteOrder.nativeOrder());
        }

        default String text() {
            return new String(bytes().array(), UTF_8).trim();
        }

        default long number() {
            ByteBuffer value = bytes();
            return value.capacity() == 8 ? value.getLong() : value.capacity() == 4 ? value.getInt() : -1;
        }
    }

    final cl_platform_id platform;
    final cl_device_id id;
    private final Facts facts;

    private ClDevice(cl_platform_id platform, int platformIndex, cl_device_id id, boolean gpu, int index) {
        this.platform = platform;
        this.id = id;
        Query platformName =
                (size, value, sizeOut) -> CL.clGetPlatformInfo(platform, CL.CL_PLATFORM_NAME, size, value, sizeOut);
        // AMD gives the instruction set as the device's name, and the product as the board's.
        String name = info(CL.CL_DEVICE_NAME).text();
        String board = info(BOARD_NAME_AMD).text();
        long major = info(CAPABILITY_MAJOR_NV).number();
        String architecture = major > 0
                ? "sm_" + major + info(CAPABILITY_MINOR_NV).number()
                : board.isEmpty() || board.equals(name) ? "" : name;
        facts = new Facts(
                gpu,
                platformName.text(),
                platformIndex,
                index,
                info(CL.CL_DEVICE_VENDOR).text(),
                board.isEmpty() ? name : board,
                architecture,
                info(CL.CL_DRIVER_VERSION).text(),
                pciAddress(),
                HexFormat.of().formatHex(info(UUID_KHR).bytes().array()),
                info(CL.CL_DEVICE_GLOBAL_MEM_SIZE).number(),
                info(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE).number(),
                info(CL.CL_DEVICE_MAX_COMPUTE_UNITS).number()
                        * info(CL.CL_DEVICE_MAX_CLOCK_FREQUENCY).number());
    }

    /** The GPUs and CPUs of every platform, in the drivers' order; none if OpenCL is not installed. */
    public static List<Gpu> list() {
        int[] count = new int[1];
        try {
            if (!succeeds(() -> CL.clGetPlatformIDs(0, null, count)) || count[0] == 0) {
                return List.of();
            }
        } catch (LinkageError e) {
            return List.of();
        }
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        CL.clGetPlatformIDs(platforms.length, platforms, null);
        List<Gpu> found = new ArrayList<>();
        for (int at = 0; at < platforms.length; at++) {
            cl_platform_id platform = platforms[at];
            for (long type : new long[] {CL.CL_DEVICE_TYPE_GPU, CL.CL_DEVICE_TYPE_CPU}) {
                if (succeeds(() -> CL.clGetDeviceIDs(platform, type, 0, null, count)) && count[0] > 0) {
                    cl_device_id[] ids = new cl_device_id[count[0]];
                    CL.clGetDeviceIDs(platform, type, ids.length, ids, null);
                    for (int index = 0; index < ids.length; index++) {
                        found.add(new ClDevice(platform, at, ids[index], type == CL.CL_DEVICE_TYPE_GPU, index));
                    }
                }
            }
        }
        return found;
    }

    /** Makes a call that is allowed to fail, whether or not the app has turned JOCL's exceptions on. */
    static boolean succeeds(IntSupplier call) {
        try {
            return call.getAsInt() == CL.CL_SUCCESS;
        } catch (org.jocl.CLException e) {
            return false;
        }
    }

    Query info(int name) {
        return (size, value, sizeOut) -> CL.clGetDeviceInfo(id, name, size, value, sizeOut);
    }

    private String pciAddress() {
        ByteBuffer standard = info(PCI_BUS_INFO_KHR).bytes();
        if (standard.capacity() == 16) {
            return Facts.pci(standard.getInt(0), standard.getInt(4), standard.getInt(8));
        }
        ByteBuffer amd = info(TOPOLOGY_AMD).bytes();
        if (amd.capacity() == 24) {
            return Facts.pci(0, amd.get(21), amd.get(22));
        }
        int bus = (int) info(PCI_BUS_NV).number();
        return bus < 0
                ? ""
                : Facts.pci(
                        (int) Math.max(0, info(PCI_DOMAIN_NV).number()),
                        bus,
                        (int) info(PCI_SLOT_NV).number() >> 3);
    }

    @Override
    public Facts facts() {
        return facts;
    }

    @Override
    public int suitability(GpuContext.Language language, String text) {
        return language == GpuContext.Language.OPENCL_C ? 0 : -1;
    }

    @Override
    public GpuContext open(int cores) {
        return ClContext.open(this, cores);
    }
}
