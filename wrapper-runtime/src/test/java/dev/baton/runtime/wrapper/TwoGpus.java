package dev.baton.runtime.wrapper;

import dev.baton.runtime.NativeTools;
import dev.baton.testkit.Place;
import java.io.IOException;
import java.util.Map;

/** A computer with two GPUs, which {@code two_gpus.c} makes of PoCL's CPU devices. */
record TwoGpus(String first, String second, String driver) {
    static final TwoGpus DIFFERENT = new TwoGpus("Kestrel", "Osprey", "1.0");
    static final TwoGpus SWAPPED = new TwoGpus("Osprey", "Kestrel", "1.0");
    static final TwoGpus ALIKE = new TwoGpus("Kestrel", "Kestrel", "1.0");
    static final TwoGpus UPDATED = new TwoGpus("Kestrel", "Osprey", "2.0");

    Map<String, String> environment() throws IOException {
        return Map.of(
                "OPENCL_LAYERS",
                NativeTools.build("two_gpus.c", "two_gpus.so").toString(),
                "OCL_ICD_VENDORS",
                "pocl.icd",
                "POCL_DEVICES",
                "basic pthread",
                "TEST_GPU_0",
                first,
                "TEST_GPU_1",
                second,
                "TEST_GPU_DRIVER",
                driver);
    }

    Place gpu(int number) throws IOException {
        return new Place("GPU " + number, Place.gpu("ATI", number).initData(), environment());
    }
}
