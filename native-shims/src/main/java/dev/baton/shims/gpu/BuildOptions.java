package dev.baton.shims.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A program's options. One text serves all of its sources, so each compiler is given those that are meant for it. */
public final class BuildOptions {
    /** CUDA's options that take a value, without their one or two dashes. The value may be the next word. */
    private static final Set<String> CUDA_VALUED = Set.of(
            "fmad", "ftz", "prec-div", "prec-sqrt", "maxrregcount", "std", "Xptxas", "ptxas-options", "diag-suppress");

    /** The options of nvcc that have no meaning here, where Baton chooses the architecture. */
    private static final Set<String> NVCC_VALUED =
            Set.of("arch", "gpu-architecture", "gencode", "generate-code", "code", "Xcompiler");

    private static final Set<String> CUDA_FLAGS = Set.of("use_fast_math", "lineinfo", "restrict", "G");

    private final List<String> words = new ArrayList<>();

    public BuildOptions(String text) {
        String pending = "";
        for (Matcher word = Pattern.compile("(?:\"[^\"]*\"|\\S)+").matcher(text); word.find(); ) {
            String option = pending + word.group();
            boolean valued =
                    !option.contains("=") && (CUDA_VALUED.contains(name(option)) || NVCC_VALUED.contains(name(option)));
            pending = valued ? option + "=" : Set.of("-D", "-U", "-I").contains(option) ? option : "";
            if (pending.isEmpty()) {
                words.add(option);
            }
        }
        if (!pending.isEmpty()) {
            throw new GpuException(GpuException.Kind.PROGRAM, "the build option " + pending + " has no value");
        }
    }

    private static String name(String option) {
        int end = option.contains("=") ? option.indexOf('=') : option.length();
        return option.startsWith("-") ? option.substring(option.startsWith("--") ? 2 : 1, end) : "";
    }

    /** All but CUDA's. */
    public List<String> forOpenCl() {
        List<String> kept = new ArrayList<>();
        for (String word : words) {
            String name = name(word);
            if (!word.startsWith("--")
                    && !CUDA_VALUED.contains(name)
                    && !NVCC_VALUED.contains(name)
                    && !CUDA_FLAGS.contains(name)) {
                kept.add(word);
            }
        }
        return kept;
    }

    /** What goes before OpenCL C, which has a pragma in place of {@code --fmad=false}. */
    public String openClPrefix() {
        return words.contains("--fmad=false") || words.contains("-fmad=false")
                ? "#pragma OPENCL FP_CONTRACT OFF\n"
                : "";
    }

    /** All but OpenCL's and nvcc's own. NVRTC always optimises. */
    public List<String> forNvrtc() {
        return words.stream()
                .filter(word -> !word.matches("-cl-.*|-O\\d") && !NVCC_VALUED.contains(name(word)))
                .map(word -> word.equals("-Werror") ? "-Werror=all-warnings" : unquoted(word))
                .toList();
    }

    /** An option as a driver would pass it to its compiler. */
    public static String unquoted(String word) {
        return word.replaceAll("(?<!\\\\)\"", "").replace("\\\"", "\"");
    }
}
