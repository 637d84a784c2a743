package dev.baton.tool.packaging;

import java.util.List;
import java.util.Locale;

/** A share of Baton's classes and libraries that some audiences get and others do not. */
enum Component {
    /** For a linked app only if it brings no JNA of its own. */
    JNA("com/sun/jna/"),
    /** Never shipped. The engine's own Jackson has other package names. */
    TOOL("dev/baton/tool/", "dev/baton/testkit/", "picocli/", "com/fasterxml/"),
    /** Shipped with a job folder. */
    WRAPPER("dev/baton/wrapper/", "org/apache/commons/"),
    /** The API, the shims and the engine, which every package has. */
    ENGINE("dev/baton/", "org/jocl/", "jcuda/", "META-INF/services/dev.baton.");

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> prefixes;

    Component(String... prefixes) {
        this.prefixes = List.of(prefixes);
    }

    /** Whether a jar's entry belongs to it, unless to a component that is declared earlier. */
    boolean claims(String entry) {
        return prefixes.stream().anyMatch(entry::startsWith);
    }

    String jarName() {
        return name().toLowerCase(Locale.ROOT) + ".jar";
    }
}
