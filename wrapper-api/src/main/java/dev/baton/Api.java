package dev.baton;

/** A way to run kernels. */
public enum Api {
    /** OpenCL 1.2 or later. */
    OPENCL("OpenCL"),
    /** NVIDIA's driver API. */
    CUDA("CUDA");

    private final String label;

    Api(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
