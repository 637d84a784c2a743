package dev.baton.shims.opencl;

import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_device_partition_property;
import org.jocl.cl_platform_id;

/** An OpenCL device. */
final class ClDevice implements Gpu {
    private static final int UUID_KHR = 0x106A;
    private static final int PCI_BUS_INFO_KHR = 0x410F;
    private static final int CAPABILITY_MAJOR_NV = 0x4000;
    private static final int CAPABILITY_MINOR_NV = 0x4001;
    private static final int PCI_BUS_NV = 0x4008;
    private static final int PCI_SLOT_NV = 0x4009;
    private static final int PCI_DOMAIN_NV = 0x400A;
    private static final int TOPOLOGY_AMD = 0x4037;
    private static final int BOARD_NAME_AMD = 0x4038;

    final cl_platform_id platform;
    final cl_device_id id;
    private final Facts facts;
    private final String version;

    ClDevice(cl_platform_id platform, String platformName, int platformIndex, cl_device_id id, boolean gpu, int index) {
        this.platform = platform;
        this.id = id;
        version = info(CL.CL_DEVICE_VERSION).text();
        // AMD gives the instruction set as the device's name, and the product as the board's.
        String name = info(CL.CL_DEVICE_NAME).text();
        String board = info(BOARD_NAME_AMD).text();
        long major = info(CAPABILITY_MAJOR_NV).number();
        String architecture = major > 0
                ? "sm_" + major + info(CAPABILITY_MINOR_NV).number()
                : board.isEmpty() || board.equals(name) ? "" : name;
        facts = new Facts(
                gpu,
                platformName,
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

    Query info(int name) {
        return (size, value, sizeOut) -> CL.clGetDeviceInfo(id, name, size, value, sizeOut);
    }

    private String pciAddress() {
        ByteBuffer standard = info(PCI_BUS_INFO_KHR).bytes();
        if (standard.capacity() == 16) {
            // cl_device_pci_bus_info_khr: the domain, bus, device and function.
            return Facts.pci(standard.getInt(0), standard.getInt(4), standard.getInt(8));
        }
        ByteBuffer amd = info(TOPOLOGY_AMD).bytes();
        if (amd.capacity() == 24) {
            // cl_device_topology_amd ends with a byte each for the bus, device and function.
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
    public Optional<String> obstacle() {
        return version.startsWith("OpenCL 1.0") || version.startsWith("OpenCL 1.1")
                ? Optional.of(facts.model() + " has " + version + ", and Baton needs OpenCL 1.2 or later")
                : Optional.empty();
    }

    /** A part of the device with this many cores, if it has more and can be partitioned; else the whole. */
    cl_device_id limitedTo(int cores) {
        long units = info(CL.CL_DEVICE_MAX_COMPUTE_UNITS).number();
        boolean offered = false;
        for (long way : info(CL.CL_DEVICE_PARTITION_PROPERTIES).numbers()) {
            offered |= way == CL.CL_DEVICE_PARTITION_EQUALLY;
        }
        // A driver that cannot partition may not have the function at all, and calling it crashes.
        if (cores >= units || !offered) {
            return id;
        }
        cl_device_partition_property equally = new cl_device_partition_property();
        equally.addProperty(CL.CL_DEVICE_PARTITION_EQUALLY, cores);
        cl_device_id[] parts = new cl_device_id[(int) (units / cores)];
        int code = ClErrors.code(() -> CL.clCreateSubDevices(id, equally, parts.length, parts, null));
        if (code == CL.CL_DEVICE_PARTITION_FAILED || code == CL.CL_INVALID_DEVICE_PARTITION_COUNT) {
            return id;
        }
        ClErrors.check(code, "clCreateSubDevices");
        return parts[0];
    }

    cl_context newContext(cl_device_id part) {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL.CL_CONTEXT_PLATFORM, platform);
        return ClErrors.create(
                "clCreateContext",
                code -> CL.clCreateContext(properties, 1, new cl_device_id[] {part}, null, null, code));
    }

    @Override
    public int suitability(GpuContext.Language language, String text) {
        return language == GpuContext.Language.OPENCL_C ? 0 : -1;
    }

    @Override
    public GpuContext open(int cores) {
        return new ClContext(this, facts.gpu() ? id : limitedTo(cores));
    }
}
