package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.wrapper.jobxml.KernelSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a server would accept in a package, and volunteers would then fail to run. */
public final class PackageWarnings {
    private static final int FIRST_LINE = 80;

    private PackageWarnings() {}

    /** With {@code askedForGpu}, an {@code app_info.xml} gives the job its GPU. */
    public static List<String> of(AppName name, JobFolder folder, boolean askedForGpu) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        folder.files().forEach(file -> files.put(file.logicalName(), file.source()));
        List<String> warnings = shellScripts(name.target(), files);
        boolean kernels =
                folder.job().stream().flatMap(job -> job.tasks().stream()).anyMatch(KernelSpec.class::isInstance);
        if (kernels && name.planClass().isEmpty() && !askedForGpu) {
            warnings.add("a kernel task gets no GPU without a plan class: install this package with baton deploy,"
                    + " which adds classes that fit");
        } else if (name.planClass().matches("cuda|cuda23|opencl_(ati|amd).*")) {
            warnings.add("the scheduler's built-in plan class " + name.planClass() + " gives today's cards no work:"
                    + " install this package with baton deploy, which defines one that does");
        }
        return warnings;
    }

    /** A warning for each shell script among the files of a package for Windows, which are given by logical name. */
    public static List<String> shellScripts(Target target, Map<String, Path> files) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (Map.Entry<String, Path> file : (target.windows() ? files : Map.<String, Path>of()).entrySet()) {
            try (InputStream stream = Files.newInputStream(file.getValue())) {
                String start = new String(stream.readNBytes(FIRST_LINE), ISO_8859_1);
                if (file.getKey().endsWith(".sh") || start.matches("#![^\n]*[/ ]\\w{0,2}sh\\b(?s:.*)")) {
                    warnings.add(file.getKey() + " is a shell script, which Windows cannot run");
                }
            }
        }
        return warnings;
    }
}
