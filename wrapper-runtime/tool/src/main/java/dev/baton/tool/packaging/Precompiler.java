package dev.baton.tool.packaging;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.xml.XmlText;
import dev.baton.tool.ptx.PtxCompiler;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds PTX to a job, so that a card with CUDA needs no compiler but its driver's. */
final class Precompiler {
    private static final Pattern TASK_END = Pattern.compile("<!--.*?-->|</kernel_task\\s*>", Pattern.DOTALL);

    private Precompiler() {}

    /** The folder's files, with PTX for each kernel task and a {@code job.xml} that offers it, if any card is named. */
    static List<AppFile> withPtx(JobFolder folder, List<Integer> capabilities, Path scratch) throws IOException {
        if (capabilities.isEmpty()) {
            folder.job().ifPresent(job -> job.tasks().forEach(Precompiler::refuseIfItNeedsPtx));
            return folder.files();
        }
        List<AppFile> files = new ArrayList<>(folder.files());
        AppFile jobXml = files.stream()
                .filter(file -> file.logicalName().equals("job.xml"))
                .findFirst()
                .orElseThrow(() -> new BatonException(
                        "--ptx needs a job.xml in the app version; for a linked app, use baton ptx"));
        Deque<String> additions = new ArrayDeque<>();
        for (TaskSpec task : folder.job().orElseThrow().tasks()) {
            if (task instanceof KernelSpec kernel) {
                StringBuilder sources = new StringBuilder();
                Optional<Source> best = kernel.sources().stream()
                        .map(name -> Source.files(name, jobXml.source()::resolveSibling)
                                .options(kernel.options()))
                        .filter(source -> !source.isPtx())
                        .max(Comparator.comparing(Source::api));
                for (int capability : best.isPresent() ? capabilities : List.<Integer>of()) {
                    String name = "kernels" + (additions.size() + 1) + "_sm_" + capability + ".ptx";
                    files.add(new AppFile(
                            name,
                            Files.writeString(
                                    scratch.resolve(name),
                                    PtxCompiler.compile(best.get(), capability, System.err::println)),
                            false));
                    sources.append(XmlText.element("source", name).strip());
                }
                additions.add(sources.toString());
            }
        }
        // One byte to a character keeps the rest of the file exactly as it is.
        String text = TASK_END.matcher(Files.readString(jobXml.source(), StandardCharsets.ISO_8859_1))
                .replaceAll(end -> Matcher.quoteReplacement(
                        end.group().startsWith("<!") || additions.isEmpty()
                                ? end.group()
                                : additions.remove() + end.group()));
        if (!additions.isEmpty()) {
            throw new BatonException("--ptx cannot add to job.xml: save it as UTF-8");
        }
        files.set(
                files.indexOf(jobXml),
                new AppFile(
                        "job.xml",
                        Files.writeString(scratch.resolve("job.xml"), text, StandardCharsets.ISO_8859_1),
                        false));
        return files;
    }

    private static void refuseIfItNeedsPtx(TaskSpec task) {
        if (task instanceof KernelSpec kernel
                && kernel.api().equals(Optional.of(Api.CUDA))
                && kernel.sources().stream()
                        .allMatch(name -> Source.of(name, "").api() == Api.OPENCL)) {
            throw new BatonException("a kernel task asks for CUDA, which cannot run " + kernel.sources()
                    + " without PTX: give --ptx 50");
        }
    }
}
