package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.tool.compare.Comparison;
import dev.baton.tool.compare.OutputTemplate;
import dev.baton.tool.compare.Rule;
import dev.baton.tool.compare.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description = "Says whether two results agree, and where they differ. The default is exact.",
        exitCodeOnInvalidInput = CompareCommand.NO_VERDICT,
        exitCodeOnExecutionException = CompareCommand.NO_VERDICT,
        exitCodeList = {" 0:they agree", " 1:they differ", " 3:no verdict: an unreadable file, or wrong usage"})
final class CompareCommand implements Callable<Integer> {
    /** The one status that BOINC's script_validator does not take for a verdict. It tries again later. */
    static final int NO_VERDICT = 3;

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "Two files, two folders, or one result's files and then the other's.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--rules",
            paramLabel = "FILE",
            description = "The rules. Default: the compare.xml in the first folder, or beside the first file.")
    @Nullable
    Path rulesFile;

    @Option(names = "--relative", paramLabel = "R", description = "Allow this share of the larger magnitude.")
    @Nullable
    Double relative;

    @Option(names = "--absolute", paramLabel = "A", description = "Allow this difference on top of that.")
    @Nullable
    Double absolute;

    @Option(names = "--type", description = "The elements of a raw array: half, float or double.")
    @Nullable
    String type;

    @Option(names = "--lines", description = "Compare lines, in any order.")
    boolean lines;

    @Option(names = "--bytes", description = "Compare bytes, whatever the format or the rules.")
    boolean bytes;

    @Option(
            names = "--template",
            paramLabel = "FILE",
            description = "A server's output template, which names the files in their order.")
    @Nullable
    Path template;

    @Option(
            names = "--alone",
            description = "Check one result by itself: it fails if it could agree with no other, as with NaN.")
    boolean alone;

    @Mixin
    Format format = new Format();

    /** The command, if the arguments are just as a deployed validator's scripts give them. */
    static Optional<CompareCommand> ofValidator(String... args) {
        int options = 6;
        if (args.length <= options
                || !List.of(args[0], args[1], args[3]).equals(List.of("compare", "--template", "--rules"))
                || !List.of("--", "--alone").contains(args[5])) {
            return Optional.empty();
        }
        CompareCommand command = new CompareCommand();
        command.template = Path.of(args[2]);
        command.rulesFile = Path.of(args[4]);
        command.alone = args[5].equals("--alone");
        for (int i = options; i < args.length; i++) {
            if (args[i].startsWith("-")) {
                return Optional.empty();
            }
            command.files.add(Path.of(args[i]));
        }
        return Optional.of(command);
    }

    @Override
    public Integer call() throws IOException {
        if (!alone && files.size() % 2 != 0) {
            throw new BatonException("give two results with the same number of files, not " + files.size() + " in all");
        }
        List<Path> first = alone ? files : files.subList(0, files.size() / 2);
        List<Path> second = alone ? files : files.subList(first.size(), files.size());
        Map<String, String> differences = first.size() == 1 && template == null && Disk.isDirectory(first.get(0))
                ? compareFolders(first.get(0), Format.directory(second.get(0)))
                : compareFiles(first, second);
        List<String> report = new ArrayList<>();
        differences.forEach((name, where) -> report.add("DIFFERENT: " + name + ": " + where));
        format.print(
                Format.object("agree", differences.isEmpty(), "differences", differences),
                differences.isEmpty() ? List.of(alone ? "The result is well formed" : "The results agree") : report);
        return differences.isEmpty() ? 0 : 1;
    }

    private Map<String, String> compareFiles(List<Path> first, List<Path> second) throws IOException {
        List<OutputTemplate.Output> outputs = template != null
                ? OutputTemplate.read(template).outputs()
                : first.stream()
                        .map(file -> new OutputTemplate.Output(String.valueOf(file.getFileName()), false, true))
                        .toList();
        if (outputs.size() != first.size()) {
            throw new BatonException(
                    template + " has " + outputs.size() + " outputs, but a result has " + first.size() + " files");
        }
        // A server's upload directories hold what volunteers sent, so rules never come from there.
        Rules rules = rules(template == null ? Optional.of(Durable.directoryOf(first.get(0))) : Optional.empty());
        Map<String, String> differences = new LinkedHashMap<>();
        for (int i = 0; i < outputs.size(); i++) {
            OutputTemplate.Output output = outputs.get(i);
            output.difference(rules, first.get(i), second.get(i))
                    .ifPresent(where -> differences.putIfAbsent(output.name(), where));
        }
        return differences;
    }

    private Map<String, String> compareFolders(Path first, Path second) throws IOException {
        Rules rules = rules(Optional.of(first));
        Set<String> ones = namesBelow(first, "");
        Set<String> others = namesBelow(second, "");
        Set<String> names = new TreeSet<>(ones);
        names.addAll(others);
        names.removeIf(name -> name.equals(Rules.FILE) || rules.of(name).mode() == Rule.Mode.IGNORED);
        if (names.isEmpty()) {
            throw new BatonException("the folders have no files to compare");
        }
        Map<String, String> differences = new LinkedHashMap<>();
        for (String name : names) {
            Optional<String> difference = ones.contains(name) && others.contains(name)
                    ? Comparison.difference(rules, name, first.resolve(name), second.resolve(name))
                    : Optional.of("only the " + (ones.contains(name) ? "first" : "second") + " has it");
            difference.ifPresent(where -> differences.put(name, where));
        }
        return differences;
    }

    /** Leaves out what a run adds for its own use. */
    private static Set<String> namesBelow(Path folder, String prefix) throws IOException {
        Set<String> names = new TreeSet<>();
        for (Path entry : Durable.list(folder)) {
            String name = prefix + entry.getFileName();
            if (!name.startsWith(".") && !Slot.isBookkeeping(name)) {
                names.addAll(Disk.isDirectory(entry) ? namesBelow(entry, name + "/") : Set.of(name));
            }
        }
        return names;
    }

    private Rules rules(Optional<Path> folder) throws IOException {
        boolean given = lines || bytes || type != null || relative != null || absolute != null;
        if ((given && rulesFile != null) || (lines && bytes)) {
            throw new BatonException("give one way to compare: --rules, --lines, --bytes or a tolerance");
        } else if (given) {
            return Rules.all(new Rule(
                    lines ? Rule.Mode.LINES : bytes ? Rule.Mode.BYTES : Rule.Mode.VALUES,
                    Optional.ofNullable(type),
                    relative == null ? 0 : relative,
                    absolute == null ? 0 : absolute));
        } else if (rulesFile != null) {
            return Rules.read(rulesFile);
        }
        return folder.isPresent() ? Rules.in(folder.get()) : Rules.EXACT;
    }
}
