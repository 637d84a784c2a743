package dev.baton.shims.cuda;

import dev.baton.shims.gpu.Parameter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a PTX text says about itself. */
public final class Ptx {
    /** The size of the parameter that stands for a local pointer: see {@code prelude.cuh}. */
    static final int LOCAL_BYTES = 7;

    private static final Pattern TARGET = Pattern.compile("^\\s*\\.target\\s+sm_(\\d+)([af]?)", Pattern.MULTILINE);
    private static final Pattern ENTRY = Pattern.compile("\\.entry\\s+([\\w$]+)\\s*(?:\\(([^)]*)\\))?");
    private static final Pattern SCALAR = Pattern.compile("\\.([usbf])(8|16|32|64)\\b");

    private Ptx() {}

    /** The compute capability that it is for, such as 75; -1 if a card of the given one cannot run it. */
    public static int fit(String ptx, int capability) {
        Matcher target = TARGET.matcher(ptx);
        if (!target.find()) {
            return 0;
        }
        int needed = Integer.parseInt(target.group(1));
        boolean runs =
                switch (target.group(2)) {
                    case "a" -> needed == capability;
                    case "f" -> needed <= capability && needed / 10 == capability / 10;
                    default -> needed <= capability;
                };
        return runs ? needed : -1;
    }

    /** Each kernel's parameters. PTX does not say what a pointer points to, or tell one from a long. */
    public static Map<String, List<Parameter>> kernels(String ptx) {
        Map<String, List<Parameter>> kernels = new TreeMap<>();
        for (Matcher entry = ENTRY.matcher(ptx.replaceAll("//[^\n]*", "")); entry.find(); ) {
            String list = Objects.requireNonNullElse(entry.group(2), "");
            kernels.put(
                    entry.group(1),
                    list.isBlank()
                            ? List.of()
                            : Stream.of(list.split(",")).map(Ptx::parameter).toList());
        }
        return kernels;
    }

    private static Parameter parameter(String declaration) {
        Matcher scalar = SCALAR.matcher(declaration);
        if (declaration.contains("[" + LOCAL_BYTES + "]")) {
            return new Parameter(Parameter.Kind.LOCAL, "void", "");
        } else if (declaration.contains("[") || !scalar.find()) {
            return new Parameter(Parameter.Kind.UNSUPPORTED, "a struct or a vector", "");
        }
        String type =
                switch ((scalar.group(1).equals("f") ? "f" : "") + scalar.group(2)) {
                    case "8" -> "char";
                    case "16" -> "short";
                    case "32" -> "int";
                    case "f32" -> "float";
                    case "f64" -> "double";
                    default -> "";
                };
        return new Parameter(type.isEmpty() ? Parameter.Kind.WORD : Parameter.Kind.SCALAR, type, "");
    }
}
