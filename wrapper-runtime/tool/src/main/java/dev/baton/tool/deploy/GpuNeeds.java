package dev.baton.tool.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.tool.packaging.Target;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The least that a GPU must have to run an app version, by what its kernels say. Versions are in the scheduler's units.
 *
 * @param kernels whether the version has kernels that Baton runs
 * @param openCl the version of OpenCL, 102 for 1.2; empty if it cannot run on OpenCL
 * @param doubles whether its OpenCL C uses double precision
 * @param cuda empty if it cannot run on CUDA
 */
record GpuNeeds(boolean kernels, Optional<Integer> openCl, boolean doubles, Optional<Cuda> cuda) {
    /**
     * What an NVIDIA card needs.
     *
     * @param capability 705 for compute capability 7.5
     * @param driver the CUDA version of the driver, 12040 for 12.4
     * @param nvrtc whether the volunteer's computer must compile CUDA C
     */
    record Cuda(int capability, int driver, boolean nvrtc) {
        Cuda and(Cuda other) {
            return new Cuda(
                    Math.max(capability, other.capability), Math.max(driver, other.driver), nvrtc || other.nvrtc);
        }
    }

    private static final int LEAST_OPENCL = 102;
    private static final Cuda LEAST_CUDA = new Cuda(300, 7000, false);
    /** JCuda's library for Windows needs CUDA 12, which has dropped the cards before 5.0. So has NVRTC 12. */
    private static final Cuda CUDA_12 = new Cuda(500, 12_000, false);

    /** The CUDA release that brought each version of PTX, where adding 4 to its major number does not give that. */
    private static final Map<String, Integer> CUDA_FOR_PTX = Map.of(
            "4.3", 7050, "5.0", 8000, "6.0", 9000, "6.1", 9010, "6.2", 9020, "6.3", 10_000, "6.4", 10_010, "6.5",
            10_020);

    private static final Pattern PTX_HEAD = Pattern.compile("\\.version\\s+(\\d+)\\.(\\d+)\\s+\\.target\\s+sm_(\\d+)");
    private static final Pattern COMMENT = Pattern.compile("//[^\n]*|(?s:/\\*.*?\\*/)");
    private static final Pattern DOUBLE = Pattern.compile("\\bdouble(2|3|4|8|16)?\\b");
    private static final Pattern STANDARD = Pattern.compile("-cl-std=CL(\\d)\\.(\\d)");
    private static final Pattern KERNEL_FILE = Pattern.compile(".*\\.(cl|cu|ptx|h|clh)");

    static GpuNeeds of(PackagedApp.Version version) throws IOException {
        Map<String, String> code = code(version.files());
        Cuda least = Target.named(version.name().platform()).windows() ? CUDA_12 : LEAST_CUDA;
        boolean doubles = code.entrySet().stream()
                .anyMatch(file -> !file.getKey().matches(".*\\.(cu|ptx)")
                        && DOUBLE.matcher(file.getValue()).find());
        Path jobXml = version.files().get("job.xml");
        if (jobXml == null) {
            // Only a linked app's code knows which sources belong together, so all are taken as alternatives.
            List<String> sources = code.keySet().stream()
                    .filter(name -> !name.matches(".*\\.(h|clh)"))
                    .toList();
            return sources.isEmpty()
                    ? withoutKernels(least)
                    : new GpuNeeds(
                            true,
                            openCl(sources, ""),
                            doubles,
                            cuda(sources, code).map(least::and));
        }
        GpuNeeds needs = withoutKernels(least);
        for (TaskSpec task : JobReader.read(jobXml).tasks()) {
            if (task instanceof KernelSpec kernel) {
                for (KernelSpec.Program program : kernel.programs()) {
                    needs = needs.and(new GpuNeeds(
                            true,
                            openCl(program.sources(), program.options().text())
                                    .filter(unused -> kernel.api().orElse(Api.OPENCL) == Api.OPENCL),
                            doubles,
                            cuda(program.sources(), code)
                                    .filter(unused -> kernel.api().orElse(Api.CUDA) == Api.CUDA)));
                }
            }
        }
        return needs;
    }

    private static GpuNeeds withoutKernels(Cuda least) {
        return new GpuNeeds(false, Optional.of(LEAST_OPENCL), false, Optional.of(least));
    }

    private GpuNeeds and(GpuNeeds other) {
        return new GpuNeeds(
                kernels || other.kernels,
                openCl.flatMap(one -> other.openCl.map(another -> Math.max(one, another))),
                doubles || other.doubles,
                cuda.flatMap(one -> other.cuda.map(one::and)));
    }

    private static Optional<Integer> openCl(List<String> sources, String options) {
        Matcher standard = STANDARD.matcher(options);
        int version = standard.find() ? number(standard, 1) * 100 + number(standard, 2) : 0;
        return sources.stream().allMatch(name -> name.matches(".*\\.(cu|ptx)"))
                ? Optional.empty()
                : Optional.of(Math.max(LEAST_OPENCL, version));
    }

    /** What the least demanding of some alternatives needs. */
    private static Optional<Cuda> cuda(List<String> sources, Map<String, String> code) {
        List<Cuda> ways = new ArrayList<>();
        for (String name : sources) {
            if (name.endsWith(".cu")) {
                ways.add(CUDA_12.and(new Cuda(0, 0, true)));
            } else if (name.endsWith(".ptx")) {
                Matcher head = PTX_HEAD.matcher(code.getOrDefault(name, ""));
                if (!head.find()) {
                    throw new BatonException("the package has no " + name + " that starts with .version and .target");
                }
                int target = number(head, 3);
                ways.add(new Cuda(target / 10 * 100 + target % 10, driverFor(number(head, 1), number(head, 2)), false));
            }
        }
        // A card is given the PTX for the newest architecture that it can run, so the driver must take any of them.
        int driver = ways.stream()
                .filter(way -> !way.nvrtc())
                .mapToInt(Cuda::driver)
                .max()
                .orElse(0);
        return ways.stream()
                .min(Comparator.comparing(Cuda::nvrtc).thenComparing(Cuda::capability))
                .map(way -> way.and(new Cuda(0, driver, false)));
    }

    private static int driverFor(int major, int minor) {
        if (major < 7) {
            return CUDA_FOR_PTX.getOrDefault(major + "." + minor, LEAST_CUDA.driver());
        }
        // CUDA 12.5 and 12.6 share PTX 8.5.
        return (major + 4) * 1000 + (major == 8 && minor > 5 ? minor + 1 : minor) * 10;
    }

    private static int number(Matcher found, int group) {
        return Integer.parseInt(found.group(group));
    }

    /** The kernels and headers among the files and in the jars, without their comments. */
    private static Map<String, String> code(Map<String, Path> files) throws IOException {
        Map<String, String> code = new TreeMap<>();
        for (Map.Entry<String, Path> file : files.entrySet()) {
            if (KERNEL_FILE.matcher(file.getKey()).matches()) {
                code.put(file.getKey(), ServerFiles.read(file.getValue()));
            } else if (file.getKey().endsWith(".jar") && !files.containsKey("job.xml")) {
                addFromJar(file.getValue(), code);
            }
        }
        code.replaceAll((name, text) -> COMMENT.matcher(text).replaceAll(" "));
        return code;
    }

    /** A class that has a kernel in a string counts as a source in that kernel's language. */
    private static void addFromJar(Path file, Map<String, String> code) throws IOException {
        try (ZipFile jar = new ZipFile(file.toFile())) {
            for (ZipEntry entry : jar.stream().toList()) {
                String name = entry.getName();
                boolean isClass = name.endsWith(".class");
                if (isClass || KERNEL_FILE.matcher(name).matches()) {
                    try (InputStream stream = jar.getInputStream(entry)) {
                        String text = new String(stream.readAllBytes(), ISO_8859_1);
                        if (!isClass) {
                            code.put(name, text);
                        } else if (text.contains("kernel void") || text.contains("__global__")) {
                            code.put(name + (text.contains("__global__") ? ".cu" : ".cl"), text);
                        }
                    }
                }
            }
        }
    }
}
