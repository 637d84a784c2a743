package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a PTX text says about itself. */
public final class Ptx {
    /** Starts a comment with what the source said about a kernel, and PTX does not. */
    private static final String NOTE = "// baton kernel ";

    private static final Pattern TARGET = Pattern.compile("^\\s*\\.target\\s+sm_(\\d+)([af]?)", Pattern.MULTILINE);
    private static final Pattern FUNCTION =
            Pattern.compile("\\.(entry|func)\\s*(?:\\([^)]*\\))?\\s*([\\w$]+)\\s*(?:\\(([^)]*)\\))?");
    private static final Pattern DYNAMIC_SHARED = Pattern.compile("\\.extern\\s+\\.shared[^;]*?([\\w$]+)\\[]");
    private static final Pattern SCALAR = Pattern.compile("\\.([usbf])(8|16|32|64)\\b");
    private static final Pattern LENGTH = Pattern.compile("\\[(\\d{1,6})]");
    private static final Pattern MANGLED_PART = Pattern.compile("\\GL?(\\d{1,4})");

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

    /** The text with a note on each of these kernels, which {@link #kernels} reads. */
    public static String withNotes(String ptx, Iterable<KernelInfo> kernels) {
        StringBuilder notes = new StringBuilder();
        kernels.forEach(kernel -> notes.append(NOTE).append(kernel.encode()).append('\n'));
        return notes + ptx;
    }

    /** The kernels by their names in the source; one that shares its name with another goes by its symbol. */
    public static Map<String, KernelInfo> kernels(String ptx) {
        Map<String, KernelInfo> bySymbol = declared(ptx.replaceAll("//[^\n]*|(?s:/\\*.*?\\*/)", ""));
        for (String line : ptx.lines().filter(each -> each.startsWith(NOTE)).toList()) {
            try {
                KernelInfo noted = KernelInfo.decode(line.substring(NOTE.length()));
                bySymbol.computeIfPresent(noted.symbol(), (symbol, declared) -> withSizes(noted, declared));
            } catch (IllegalArgumentException e) {
                throw new GpuException(GpuException.Kind.PROGRAM, "the PTX has a damaged note: " + line);
            }
        }
        Map<String, Integer> uses = new HashMap<>();
        bySymbol.keySet().forEach(symbol -> uses.merge(demangle(symbol), 1, Integer::sum));
        Map<String, KernelInfo> kernels = new TreeMap<>();
        bySymbol.forEach((symbol, kernel) ->
                kernels.put(Objects.equals(uses.get(demangle(symbol)), 1) ? demangle(symbol) : symbol, kernel));
        return kernels;
    }

    /** Only the PTX knows how large a struct has become. */
    private static KernelInfo withSizes(KernelInfo noted, KernelInfo declared) {
        List<Parameter> parameters = new ArrayList<>(noted.parameters());
        for (int i = 0; i < Math.min(parameters.size(), declared.parameters().size()); i++) {
            parameters.set(
                    i, parameters.get(i).withBytes(declared.parameters().get(i).bytes()));
        }
        return noted.withParameters(parameters);
    }

    /** A kernel that uses {@code extern __shared__} memory gets a last, local parameter, which gives the size. */
    private static Map<String, KernelInfo> declared(String code) {
        Map<String, List<Parameter>> entries = new TreeMap<>();
        Map<String, String> bodies = new HashMap<>();
        // Release 0.1.0 passed a local pointer as a struct of seven bytes, which must not pass for an app's struct.
        boolean oldLocals = code.contains("baton_shared");
        for (Matcher function = FUNCTION.matcher(code); function.find(); ) {
            bodies.merge(function.group(2), body(code, function.end()), String::concat);
            if (function.group(1).equals("entry")) {
                String list = Objects.requireNonNullElse(function.group(3), "");
                List<Parameter> parameters = new ArrayList<>();
                for (String declaration : list.isBlank() ? new String[0] : list.split(",", -1)) {
                    parameters.add(parameter(declaration, oldLocals));
                }
                entries.put(function.group(2), parameters);
            }
        }
        Set<String> dynamic = new HashSet<>();
        DYNAMIC_SHARED.matcher(code).results().forEach(found -> dynamic.add(found.group(1)));
        Map<String, KernelInfo> kernels = new TreeMap<>();
        entries.forEach((symbol, parameters) -> {
            if (!dynamic.isEmpty() && reaches(symbol, dynamic, bodies, new HashSet<>())) {
                parameters.add(new Parameter(Parameter.Kind.LOCAL, "void", "extern __shared__"));
            }
            kernels.put(symbol, new KernelInfo(symbol, parameters, List.of(), Set.of()));
        });
        return kernels;
    }

    /** The block that follows a function's parameters; empty for a mere declaration. */
    private static String body(String code, int from) {
        int depth = 0;
        for (int at = from; at < code.length(); at++) {
            char c = code.charAt(at);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            if (depth == 0 && (c == '}' || c == ';')) {
                return code.substring(from, at);
            }
        }
        return "";
    }

    private static boolean reaches(String name, Set<String> wanted, Map<String, String> bodies, Set<String> seen) {
        if (wanted.contains(name)) {
            return true;
        } else if (bodies.containsKey(name) && seen.add(name)) {
            for (String word : bodies.get(name).split("[^\\w$%.]+", -1)) {
                if (reaches(word, wanted, bodies, seen)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** PTX does not say what a pointer points to, or tell one from a long. */
    private static Parameter parameter(String declaration, boolean oldLocals) {
        Matcher scalar = SCALAR.matcher(declaration);
        Matcher length = LENGTH.matcher(declaration);
        if (declaration.contains(".shared")
                || declaration.contains(".const")
                || (oldLocals && declaration.contains("[7]"))) {
            return new Parameter(Parameter.Kind.UNSUPPORTED, "PTX made anew with baton ptx", "");
        } else if (!scalar.find()) {
            return new Parameter(Parameter.Kind.UNSUPPORTED, declaration.strip(), "");
        } else if (length.find()) {
            int bytes = Integer.parseInt(length.group(1)) * Integer.parseInt(scalar.group(2)) / Byte.SIZE;
            return new Parameter(Parameter.Kind.SCALAR, "struct", "", bytes);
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

    /** A C++ function's name, with its namespaces but without its parameters or template arguments. */
    public static String demangle(String symbol) {
        boolean nested = symbol.startsWith("_ZN");
        StringJoiner name = new StringJoiner("::").setEmptyValue(symbol);
        Matcher part = MANGLED_PART.matcher(symbol);
        for (int at = nested ? 3 : 2; symbol.startsWith("_Z") && at < symbol.length() && part.find(at); ) {
            at = Math.min(symbol.length(), part.end() + Integer.parseInt(part.group(1)));
            String word = symbol.substring(part.end(), at);
            if (!word.startsWith("_GLOBAL__N")) {
                name.add(word);
            }
            if (!nested) {
                break;
            }
        }
        return name.toString();
    }
}
