package dev.baton.shims.gpu;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * How a kernel is called.
 *
 * @param symbol its name in the compiled code
 * @param group the size of work-group that it requires, on all three axes; empty if it takes any
 * @param hidden the arguments that Baton adds after the app's
 */
public record KernelInfo(String symbol, List<Parameter> parameters, List<Long> group, Set<Hidden> hidden) {
    /** What OpenCL C takes in 64-bit parameters once it is PTX, in this order. */
    public enum Hidden {
        /** The number of work items on axis 0. The kernel ignores any threads beyond it. */
        GUARDED,
        /** The global offset on each of the three axes. */
        OFFSET
    }

    public KernelInfo withParameters(List<Parameter> replacement) {
        return new KernelInfo(symbol, replacement, group, hidden);
    }

    /** One line, which the kernel cache and PTX files hold. */
    public String encode() {
        StringJoiner line = new StringJoiner(";").add(symbol);
        StringJoiner sizes = new StringJoiner("x");
        group.forEach(size -> sizes.add(size.toString()));
        StringJoiner added = new StringJoiner("+");
        hidden.stream().sorted().forEach(each -> added.add(each.name().toLowerCase(Locale.ROOT)));
        line.add(sizes.toString()).add(added.toString());
        parameters.forEach(each -> line.add(
                each.kind() + (each.bytes() > 0 ? "*" + each.bytes() : "") + "," + each.name() + "," + each.type()));
        return line.toString();
    }

    /** The reverse of {@link #encode}. It throws {@link IllegalArgumentException} for any other text. */
    public static KernelInfo decode(String line) {
        String[] fields = line.split(";", -1);
        List<Parameter> parameters = new ArrayList<>();
        for (int i = 3; i < fields.length; i++) {
            String[] parts = fields[i].split(",", 3);
            if (parts.length == 3) {
                String[] kind = parts[0].split("[*]", 2);
                int bytes = kind.length == 2 ? Integer.parseInt(kind[1]) : 0;
                parameters.add(new Parameter(Parameter.Kind.valueOf(kind[0]), parts[2], parts[1], bytes));
            }
        }
        if (parameters.size() != fields.length - 3) {
            throw new IllegalArgumentException("this does not describe a kernel: " + line);
        }
        List<Long> group = new ArrayList<>();
        for (String size : fields[1].isEmpty() ? new String[0] : fields[1].split("x", -1)) {
            group.add(Long.valueOf(size));
        }
        Set<Hidden> hidden = EnumSet.noneOf(Hidden.class);
        for (String name : fields[2].isEmpty() ? new String[0] : fields[2].split("[+]", -1)) {
            hidden.add(Hidden.valueOf(name.toUpperCase(Locale.ROOT)));
        }
        return new KernelInfo(fields[0], parameters, group, hidden);
    }
}
