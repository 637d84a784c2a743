package dev.baton.tool.ptx;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A module of LLVM's IR as Clang prints it, read as far as functions, their parameters and their metadata. */
final class IrModule {
    private static final Pattern HEAD = Pattern.compile("define [^@]*@([\\w$.]+|\"[^\"]*\")\\((.*)");
    private static final Pattern NODE = Pattern.compile("(!\\d+) = !\\{(.*)}");
    static final Pattern CALLEE = Pattern.compile("@([\\w$.]+|\"[^\"]*\")\\(");

    /**
     * A function's definition.
     *
     * @param result all that stands between {@code define} and the name
     * @param parameters the declarations, each ending in the parameter's name
     * @param suffix all that follows the parameters on the first line
     */
    record Definition(String result, String name, List<String> parameters, String suffix, String body) {
        boolean isKernel() {
            return suffix.contains("!kernel_arg_addr_space");
        }

        Set<String> callees() {
            return CALLEE.matcher(body).results().map(call -> call.group(1)).collect(Collectors.toSet());
        }
    }

    private final Map<String, Definition> functions = new LinkedHashMap<>();
    private final Map<String, String> nodes = new HashMap<>();
    private final StringBuilder rest = new StringBuilder();

    IrModule(String text) {
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            Matcher head = HEAD.matcher(line);
            Matcher node = NODE.matcher(line);
            if (head.matches()) {
                StringBuilder body = new StringBuilder();
                for (String next = lines.next(); !next.equals("}"); next = lines.next()) {
                    body.append(next).append('\n');
                }
                List<String> parameters = new ArrayList<>();
                String suffix = head.group(2).substring(split(head.group(2), parameters) + 1);
                String result = line.substring("define ".length(), line.indexOf('@'));
                functions.put(
                        head.group(1), new Definition(result, head.group(1), parameters, suffix, body.toString()));
            } else {
                if (node.matches()) {
                    nodes.put(node.group(1), node.group(2));
                }
                rest.append(line).append('\n');
            }
        }
    }

    /** Splits a list at its own commas, and returns where it ends: at an unmatched bracket, or with the text. */
    private static int split(String text, List<String> items) {
        int start = 0;
        int at = 0;
        for (int depth = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            depth += "(<{[".indexOf(c) >= 0 ? 1 : ")>}]".indexOf(c) >= 0 ? -1 : 0;
            if (depth < 0) {
                break;
            } else if (c == '"') {
                at = text.indexOf('"', at + 1);
            } else if (c == ',' && depth == 0) {
                items.add(text.substring(start, at).strip());
                start = at + 1;
            }
        }
        if (at > start) {
            items.add(text.substring(start, at).strip());
        }
        return at;
    }

    Map<String, Definition> functions() {
        return functions;
    }

    /** All but the functions' definitions. */
    String rest() {
        return rest.toString();
    }

    /** The numbers or texts of the metadata of this name on a function; none if it has no such metadata. */
    List<String> metadata(Definition function, String name) {
        Matcher attached = Pattern.compile("!" + name + " (!\\d+)").matcher(function.suffix());
        List<String> items = new ArrayList<>();
        if (attached.find()) {
            split(Objects.requireNonNull(nodes.get(attached.group(1))), items);
        }
        items.replaceAll(item -> item.replaceAll("^i32 |^!\"|\"$", ""));
        return items;
    }
}
