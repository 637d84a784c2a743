package dev.baton.tool.packaging;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.xml.XmlText;
import dev.baton.tool.ptx.PtxCompiler;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Program;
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
    private static final Pattern TASK =
            Pattern.compile("<!--.*?-->|<kernel_task[\\s>]|</kernel_task\\s*>|</program\\s*>", Pattern.DOTALL);

    private Precompiler() {}

    /** The folder's files, with PTX for each kernel task and a {@code job.xml} that offers it, if any card is named. */
    static List<AppFile> withPtx(JobFolder folder, List<Integer> capabilities, Path scratch) throws IOException {
        if (capabilities.isEmpty()) {
            folder.job().ifPresent(job -> job.kernelTasks().forEach(Precompiler::refuseIfItNeedsPtx));
            return folder.files();
        }
        List<AppFile> files = new ArrayList<>(folder.files());
        AppFile jobXml = files.stream()
                .filter(file -> file.logicalName().equals("job.xml"))
                .findFirst()
                .orElseThrow(() -> new BatonException(
                        "--ptx needs a job.xml in the app version; for a linked app, use baton ptx"));
        // What goes before each end tag: those of a task's programs, and then its own.
        Deque<String> additions = new ArrayDeque<>();
        int compiled = 0;
        for (KernelSpec task : folder.job().orElseThrow().kernelTasks()) {
            String own = "";
            for (Program program : task.programs()) {
                StringBuilder sources = new StringBuilder();
                for (AppFile ptx : compile(program, ++compiled, jobXml.source(), capabilities, scratch)) {
                    files.add(ptx);
                    sources.append(XmlText.element("source", ptx.logicalName()).strip());
                }
                if (program.name().isEmpty()) {
                    own = sources.toString();
                } else {
                    additions.add(sources.toString());
                }
            }
            additions.add(own);
        }
        // One byte to a character keeps the rest of the file exactly as it is.
        String text = insert(additions, Files.readString(jobXml.source(), StandardCharsets.ISO_8859_1));
        files.set(
                files.indexOf(jobXml),
                new AppFile(
                        "job.xml",
                        Files.writeString(scratch.resolve("job.xml"), text, StandardCharsets.ISO_8859_1),
                        false));
        return files;
    }

    private static List<AppFile> compile(
            Program program, int number, Path jobXml, List<Integer> capabilities, Path scratch) throws IOException {
        if (!program.options().numbers().isEmpty()) {
            throw new BatonException("--ptx compiles " + program.sources() + " once for all workunits, so the options "
                    + program.options().text() + " cannot vary: pass those numbers as arguments");
        }
        Optional<Source> best = program.sources().stream()
                .map(name -> Source.files(name, jobXml::resolveSibling)
                        .options(program.options().pieces().get(0)))
                .filter(source -> !source.isPtx())
                .max(Comparator.comparing(Source::api));
        List<AppFile> files = new ArrayList<>();
        for (int capability : best.isPresent() ? capabilities : List.<Integer>of()) {
            String name = "kernels" + number + "_sm_" + capability + ".ptx";
            String ptx = PtxCompiler.compile(best.get(), capability, System.err::println);
            files.add(new AppFile(name, Files.writeString(scratch.resolve(name), ptx), false));
        }
        return files;
    }

    private static String insert(Deque<String> additions, String jobXml) {
        StringBuilder text = new StringBuilder();
        Matcher tag = TASK.matcher(jobXml);
        boolean inTask = false;
        while (tag.find()) {
            boolean adds = inTask && tag.group().startsWith("</") && !additions.isEmpty();
            tag.appendReplacement(text, Matcher.quoteReplacement((adds ? additions.remove() : "") + tag.group()));
            inTask = tag.group().startsWith("<k") || (inTask && !tag.group().startsWith("</k"));
        }
        if (!additions.isEmpty()) {
            throw new BatonException("--ptx cannot add to job.xml: save it as UTF-8");
        }
        return tag.appendTail(text).toString();
    }

    private static void refuseIfItNeedsPtx(KernelSpec task) {
        for (Program program : task.programs()) {
            if (task.api().equals(Optional.of(Api.CUDA))
                    && program.sources().stream()
                            .allMatch(name -> Source.of(name, "").api() == Api.OPENCL)) {
                throw new BatonException("a kernel task asks for CUDA, which cannot run " + program.sources()
                        + " without PTX: give --ptx 50");
            }
        }
    }
}
