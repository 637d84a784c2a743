package dev.baton.shims.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites OpenCL C as CUDA C, keeping every line where it was. Only what a macro cannot do is done here: address
 * spaces, vector literals, and {@code long}, which has 32 bits in CUDA on Windows.
 */
public final class Prelude {
    private static final Pattern TOKEN =
            Pattern.compile("/\\*.*?\\*/|//[^\n]*|\"[^\"\n]*\"|'\\\\?.'|\\w+|\\s+|.", Pattern.DOTALL);
    private static final Pattern VECTOR = Pattern.compile("(u?(char|short|int|long)|float|double)[234]");
    private static final Pattern LONG_LITERAL = Pattern.compile("(\\d+|0[xX]\\p{XDigit}+)([uU]?)[lL]([uU]?)");
    private static final Set<String> RESERVED_IN_CPP = Set.of(
            "new",
            "delete",
            "class",
            "this",
            "template",
            "namespace",
            "operator",
            "friend",
            "public",
            "try",
            "catch",
            "throw",
            "using",
            "virtual");

    /** The tokens that count, and the space and comments before each. */
    private final List<String> tokens = new ArrayList<>();

    private final List<String> spaces = new ArrayList<>();
    private final StringBuilder localPointers = new StringBuilder();
    private int braces;
    private int brackets;
    private boolean inKernelHead;

    private Prelude(String text) {
        StringBuilder space = new StringBuilder();
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group().isBlank()
                    || token.group().startsWith("/*")
                    || token.group().startsWith("//")) {
                space.append(token.group());
            } else {
                tokens.add(token.group());
                spaces.add(space.toString());
                space.setLength(0);
            }
        }
    }

    /** The whole CUDA program. Definitions among OpenCL's options become part of it, as they too may need rewriting. */
    public static String translate(String text, List<String> options) {
        StringBuilder source = new StringBuilder();
        for (String option : options) {
            if (option.startsWith("-D")) {
                source.append("#define ")
                        .append(
                                option.contains("=")
                                        ? option.substring(2).replaceFirst("=", " ")
                                        : option.substring(2) + " 1")
                        .append('\n');
            }
        }
        try (InputStream prelude = Objects.requireNonNull(Prelude.class.getResourceAsStream("prelude.cuh"))) {
            return new String(prelude.readAllBytes(), UTF_8) + new Prelude(source + text).rewrite() + "\n";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** NVRTC's options for a translated program. */
    static List<String> options(List<String> openclOptions) {
        return openclOptions.contains("-cl-fast-relaxed-math")
                ? List.of("-default-device", "--use_fast_math")
                : List.of("-default-device");
    }

    private String rewrite() {
        for (int at = 0; at < tokens.size(); at++) {
            if (token(at).equals("(")
                    && VECTOR.matcher(token(at + 1)).matches()
                    && token(at + 2).equals(")")
                    && token(at + 3).equals("(")) {
                // C++ would read (float2)(a, b) as a cast of b.
                tokens.set(at, "");
                tokens.set(at + 2, "");
            }
            tokens.set(at, replacement(at));
        }
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < tokens.size(); at++) {
            out.append(spaces.get(at)).append(tokens.get(at));
        }
        return out.toString();
    }

    private String token(int at) {
        return at >= 0 && at < tokens.size() ? tokens.get(at) : "";
    }

    private String replacement(int at) {
        String token = tokens.get(at);
        brackets += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
        braces += token.equals("{") ? 1 : token.equals("}") ? -1 : 0;
        if (inKernelHead && (token.equals("{") || token.equals(";"))) {
            String declarations = token.equals("{") ? localPointers.toString() : "";
            inKernelHead = false;
            localPointers.setLength(0);
            return token + declarations;
        }
        return switch (token) {
            case "kernel", "__kernel" -> {
                inKernelHead = true;
                yield "extern \"C\" __global__";
            }
            case "global", "__global", "private", "__private" -> "";
            case "constant", "__constant" -> braces == 0 && brackets == 0 && !declaresPointer(at) ? "__constant__" : "";
            case "local", "__local" -> local(at);
            case "long" -> token(at - 1).equals("long") || token(at + 1).equals("long") ? token : "long long";
            default -> word(token);
        };
    }

    private static String word(String token) {
        Matcher literal = LONG_LITERAL.matcher(token);
        if (literal.matches()) {
            return literal.group(1) + literal.group(2) + literal.group(3) + "LL";
        } else if (token.equals("restrict")) {
            return "__restrict__";
        }
        return token.equals("ulong") || VECTOR.matcher(token).matches() || RESERVED_IN_CPP.contains(token)
                ? "baton_" + token
                : token;
    }

    private boolean declaresPointer(int from) {
        int at = from;
        while (Character.isJavaIdentifierStart((token(at) + " ").charAt(0))) {
            at++;
        }
        return token(at).equals("*");
    }

    private String local(int at) {
        if (!inKernelHead) {
            return brackets == 0 && !declaresPointer(at) ? "__shared__" : "";
        }
        StringBuilder type = new StringBuilder();
        int name = at + 1;
        for (; !List.of(",", ")", "[", "").contains(token(name + 1)); name++) {
            type.append(token(name).equals("long") ? "long long" : word(token(name)))
                    .append(' ');
            tokens.set(name, "");
        }
        type.append(token(name + 1).equals("[") ? "* " : "");
        for (int after = name + 1; !List.of(",", ")", "").contains(token(after)); after++) {
            tokens.set(after, "");
        }
        for (int before = at - 1;
                token(before).equals("volatile") || token(before).equals("const");
                before--) {
            type.insert(0, token(before) + " ");
            tokens.set(before, "");
        }
        localPointers
                .append(' ')
                .append(type)
                .append(word(token(name)))
                .append(" = (")
                .append(type)
                .append(") baton_pointer(baton_at_")
                .append(token(name))
                .append(");");
        tokens.set(name, "baton_at_" + token(name));
        return "baton_local";
    }
}
