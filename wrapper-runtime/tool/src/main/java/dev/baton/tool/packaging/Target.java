package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** A platform that Baton can be packaged for, by BOINC's name. */
public enum Target {
    LINUX_X86_64("x86_64-pc-linux-gnu", "linux-x86-64", "linux-x86_64"),
    LINUX_ARM64("aarch64-unknown-linux-gnu", "linux-aarch64", "linux-arm64"),
    WINDOWS_X86_64("windows_x86_64", "win32-x86-64", "windows-x86_64");

    private final String boincName;
    private final String jnaName;
    private final String bindingName;

    Target(String boincName, String jnaName, String bindingName) {
        this.boincName = boincName;
        this.jnaName = jnaName;
        this.bindingName = bindingName;
    }

    public static Target host() {
        if (File.separatorChar == '\\') {
            return WINDOWS_X86_64;
        }
        return "aarch64".equals(System.getProperty("os.arch")) ? LINUX_ARM64 : LINUX_X86_64;
    }

    public static Target named(String name) {
        return Stream.of(values())
                .filter(target -> target.boincName.equals(name))
                .findFirst()
                .orElseThrow(() -> new BatonException("the platform " + name + " is not one of " + List.of(values())));
    }

    public boolean windows() {
        return this == WINDOWS_X86_64;
    }

    /** Whether a jar's entry is one of the native libraries that this platform needs. */
    boolean needs(String entry) {
        boolean binding = entry.startsWith("lib/") && (entry.contains("JOCL") || entry.contains("JCudaDriver"));
        return entry.startsWith("com/sun/jna/" + jnaName + "/") || (binding && entry.contains(bindingName));
    }

    @Override
    public String toString() {
        return boincName;
    }
}
