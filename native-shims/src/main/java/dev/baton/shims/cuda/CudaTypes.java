package dev.baton.shims.cuda;

import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the types of CUDA C kernels' parameters, which PTX loses. Templates added to the program turn each type into
 * a number, and NVRTC reports the numbers as part of a mangled name.
 */
final class CudaTypes {
    private static final int POINTER = 100;

    /** CUDA's name for a type, then OpenCL's. Its number is its place here, from 1; any other type has 0. */
    private static final List<List<String>> TYPES = types();

    private CudaTypes() {}

    private static List<List<String>> types() {
        List<List<String>> types = new ArrayList<>(List.of(List.of("signed char", "char"), List.of("bool", "uchar")));
        for (String name : List.of("char", "short", "int", "long", "long long", "float", "double")) {
            // On Windows, a long has 32 bits.
            String opencl = name.equals("long long")
                    ? "long"
                    : name.equals("long") && com.sun.jna.Platform.isWindows() ? "int" : name;
            for (String sign : name.equals("float") || name.equals("double") ? List.of("") : List.of("", "u")) {
                types.add(List.of((sign.isEmpty() ? "" : "unsigned ") + name, sign + opencl));
                for (int width = 2; width <= 4; width++) {
                    types.add(List.of(sign + name.replace(" ", "") + width, sign + opencl + width));
                }
            }
        }
        return types;
    }

    /** The text to add to the program. */
    static String templates() {
        StringBuilder text = new StringBuilder("""

                template <class T> struct baton_code { enum { value = 0 }; };
                template <class T> struct baton_code<const T> : baton_code<T> {};
                template <class T> struct baton_code<volatile T> : baton_code<T> {};
                template <class T> struct baton_code<const volatile T> : baton_code<T> {};
                template <class T> struct baton_code<T *> { enum { value = 100 + baton_code<T>::value }; };
                template <int... N> struct baton_list {};
                template <class F> struct baton_codes;
                template <class... A> struct baton_codes<void(A...)> { typedef baton_list<baton_code<A>::value...> list; };
                template <class T> __global__ void baton_types() {}
                """);
        for (int i = 0; i < TYPES.size(); i++) {
            text.append("template <> struct baton_code<" + TYPES.get(i).get(0) + "> { enum { value = " + (i + 1)
                    + " }; };\n");
        }
        return text.toString();
    }

    /** The expression whose mangled name describes a kernel. */
    static String expression(String kernel) {
        return "baton_types<baton_codes<decltype(" + kernel + ")>::list>";
    }

    /** The kernel with the types that the mangled name of its expression gives. */
    static KernelInfo resolve(KernelInfo kernel, String mangled) {
        List<Parameter> parameters = new ArrayList<>(kernel.parameters());
        Matcher number = Pattern.compile("Li(\\d+)E").matcher(mangled);
        for (int i = 0; number.find(); i++) {
            int code = Integer.parseInt(number.group(1));
            int element = code >= 2 * POINTER ? 0 : code % POINTER;
            if (code > 0) {
                parameters.set(
                        i,
                        new Parameter(
                                code >= POINTER ? Parameter.Kind.BUFFER : Parameter.Kind.SCALAR,
                                element == 0 ? "void" : TYPES.get(element - 1).get(1),
                                "",
                                parameters.get(i).bytes()));
            }
        }
        return kernel.withParameters(parameters);
    }
}
