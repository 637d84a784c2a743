package dev.baton.shims.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * How a kernel is called.
 *
 * @param symbol its name in the compiled code
 * @param group the size of work-group that it requires, on all three axes; empty if it takes any
 * @param guarded whether it takes the number of work items on axis 0 as a hidden last argument, and ignores any beyond
 */
public record KernelInfo(String symbol, List<Parameter> parameters, List<Long> group, boolean guarded) {
    public KernelInfo withParameters(List<Parameter> replacement) {
        return new KernelInfo(symbol, replacement, group, guarded);
    }

    /** One line, which the kernel cache and PTX files hold. */
    public String encode() {
        StringJoiner line = new StringJoiner(";").add(symbol);
        StringJoiner sizes = new StringJoiner("x");
        group.forEach(size -> sizes.add(size.toString()));
        line.add(sizes.toString()).add(guarded ? "guarded" : "");
        parameters.forEach(each -> line.add(each.kind() + "," + each.name() + "," + each.type()));
        return line.toString();
    }

    /** The reverse of {@link #encode}. It throws {@link IllegalArgumentException} for any other text. */
    public static KernelInfo decode(String line) {
        String[] fields = line.split(";", -1);
        List<Parameter> parameters = new ArrayList<>();
        for (int i = 3; i < fields.length; i++) {
            String[] parts = fields[i].split(",", 3);
            if (parts.length == 3) {
                parameters.add(new Parameter(Parameter.Kind.valueOf(parts[0]), parts[2], parts[1]));
            }
        }
        if (parameters.size() != fields.length - 3) {
            throw new IllegalArgumentException("this does not describe a kernel: " + line);
        }
        List<Long> group = new ArrayList<>();
        for (String size : fields[1].isEmpty() ? new String[0] : fields[1].split("x", -1)) {
            group.add(Long.valueOf(size));
        }
        return new KernelInfo(fields[0], parameters, group, !fields[2].isEmpty());
    }
}
