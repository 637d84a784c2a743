package dev.baton.shims.opencl;

import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the types behind the names in kernels' parameters. A driver reports a typedef by its own name, and only its
 * compiler knows what the macros and conditions made of it. So the program is built once more, with an empty kernel
 * for each name, whose required group size spells the answer: the element type, the number of components,
 * and the size of a struct that is passed by value.
 */
final class Typedefs {
    private static final List<String> ELEMENTS =
            List.of("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double");
    private static final List<String> WIDTHS = List.of("", "2", "3", "4", "8", "16");
    private static final String PROBE = "baton_type_";

    private final List<String> names = new ArrayList<>();
    private final Set<String> byValue = new HashSet<>();

    Typedefs(Collection<KernelInfo> kernels) {
        String builtIn = "(" + String.join("|", ELEMENTS) + "|half)(" + String.join("|", WIDTHS) + ")|void";
        for (KernelInfo kernel : kernels) {
            for (Parameter parameter : kernel.parameters()) {
                String type = parameter.type();
                if (parameter.kind() != Parameter.Kind.UNSUPPORTED
                        && type.matches(
                                parameter.kind() == Parameter.Kind.SCALAR
                                        ? "(enum |struct |union )?\\w+"
                                        : "(enum )?\\w+")
                        && !type.matches(builtIn)) {
                    if (!names.contains(type)) {
                        names.add(type);
                    }
                    if (parameter.kind() == Parameter.Kind.SCALAR) {
                        byValue.add(type);
                    }
                }
            }
        }
    }

    List<String> names() {
        return names;
    }

    /** The text to add to the program. */
    String probes() {
        StringBuilder text = new StringBuilder("\n\n");
        // The driver's names are those after preprocessing, so no macro may apply to them again.
        for (List<String> words : List.of(names, ELEMENTS)) {
            words.forEach(word -> text.append("#undef " + word.substring(word.indexOf(' ') + 1) + "\n"));
        }
        text.append("#define BATON_IS(T, U) __builtin_types_compatible_p(T, U)\n#define BATON_WIDTH(T, E) (0");
        for (int width = 0; width < WIDTHS.size(); width++) {
            text.append(" + " + (width + 1) + " * BATON_IS(T, E" + (width == 0 ? "" : "##" + WIDTHS.get(width)) + ")");
        }
        text.append(")\n#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
                .append("#define BATON_DOUBLE(T) BATON_WIDTH(T, double)\n#else\n#define BATON_DOUBLE(T) 0\n#endif\n");
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            String signed = "BATON_IS(" + name + ", signed char)";
            StringBuilder element = new StringBuilder("1 + " + signed);
            StringBuilder width = new StringBuilder("1 + " + signed);
            for (int at = 0; at < ELEMENTS.size(); at++) {
                String test = ELEMENTS.get(at).equals("double")
                        ? "BATON_DOUBLE(" + name + ")"
                        : "BATON_WIDTH(" + name + ", " + ELEMENTS.get(at) + ")";
                element.append(" + " + (at + 1) + " * (" + test + " > 0)");
                width.append(" + " + test);
            }
            String size = byValue.contains(name) ? "(" + element + " == 1 ? sizeof(" + name + ") : 1)" : "1";
            text.append("__kernel __attribute__((reqd_work_group_size(" + element + ", " + width + ", " + size
                    + "))) void " + PROBE + i + "(__global int *unused) {}\n");
        }
        return text.toString();
    }

    /** The kernel with each typedef for a number or a vector replaced, as the built probes tell. */
    KernelInfo resolve(KernelInfo kernel, ClProgram probes) {
        List<Parameter> resolved = new ArrayList<>();
        for (Parameter parameter : kernel.parameters()) {
            int at = names.indexOf(parameter.type());
            List<Long> answer = at < 0 ? List.of() : probes.describe(PROBE + at).group();
            if (answer.isEmpty()) {
                resolved.add(parameter);
            } else if (answer.get(0) == 1) {
                resolved.add(parameter.withBytes(
                        parameter.kind() == Parameter.Kind.SCALAR
                                ? answer.get(2).intValue()
                                : 0));
            } else {
                String type = ELEMENTS.get(answer.get(0).intValue() - 2)
                        + WIDTHS.get(answer.get(1).intValue() - 2);
                resolved.add(new Parameter(parameter.kind(), type, parameter.name()));
            }
        }
        return kernel.withParameters(resolved);
    }
}
