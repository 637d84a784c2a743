package dev.baton.shims.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.Listing;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/** A CUDA device. */
final class CudaDevice implements Gpu {
    final CUdevice handle = new CUdevice();
    final int capability;
    final int driverMajor;
    private final Facts facts;

    private CudaDevice(int ordinal, int driver) {
        CudaErrors.check("cuDeviceGet", () -> JCudaDriver.cuDeviceGet(handle, ordinal));
        byte[] name = new byte[256];
        long[] memory = new long[1];
        CUuuid uuid = new CUuuid();
        CudaErrors.check("cuDeviceGetName", () -> JCudaDriver.cuDeviceGetName(name, name.length, handle));
        CudaErrors.check("cuDeviceTotalMem", () -> JCudaDriver.cuDeviceTotalMem(memory, handle));
        CudaErrors.check("cuDeviceGetUuid", () -> JCudaDriver.cuDeviceGetUuid(uuid, handle));
        driverMajor = driver / 1000;
        capability = 10 * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        facts = new Facts(
                true,
                "CUDA",
                0,
                ordinal,
                "NVIDIA Corporation",
                new String(name, UTF_8).split("\0", -1)[0].strip(),
                "sm_" + capability,
                driverMajor + "." + driver % 1000 / 10,
                Facts.pci(
                        attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                        attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                        attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)),
                HexFormat.of().formatHex(uuid.bytes),
                memory[0],
                memory[0],
                attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
                        * (attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000L));
    }

    static Listing list() {
        int[] count = new int[1];
        int[] driver = new int[1];
        try {
            CudaErrors.check("cuInit", () -> JCudaDriver.cuInit(0));
            CudaErrors.check("cuDriverGetVersion", () -> JCudaDriver.cuDriverGetVersion(driver));
            CudaErrors.check("cuDeviceGetCount", () -> JCudaDriver.cuDeviceGetCount(count));
        } catch (GpuException e) {
            return Listing.failed("CUDA was passed over: " + e.getMessage());
        }
        List<Gpu> found = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        for (int ordinal = 0; ordinal < count[0]; ordinal++) {
            try {
                found.add(new CudaDevice(ordinal, driver[0]));
            } catch (GpuException e) {
                faults.add("CUDA device " + ordinal + " was passed over: " + e.getMessage());
            }
        }
        return new Listing(found, faults, "");
    }

    int attribute(int name) {
        int[] value = new int[1];
        CudaErrors.check("cuDeviceGetAttribute", () -> JCudaDriver.cuDeviceGetAttribute(value, name, handle));
        return value[0];
    }

    @Override
    public Facts facts() {
        return facts;
    }

    @Override
    public int suitability(GpuContext.Language language, String text) {
        if (language == GpuContext.Language.PTX) {
            int fit = Ptx.fit(text, capability);
            return fit < 0 ? -1 : 2 + fit;
        }
        return language == GpuContext.Language.CUDA_C
                        && Nvrtc.find(driverMajor, capability).isPresent()
                ? 1
                : -1;
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.empty();
    }

    @Override
    public GpuContext open(int cores) {
        return new CudaContext(this);
    }
}
