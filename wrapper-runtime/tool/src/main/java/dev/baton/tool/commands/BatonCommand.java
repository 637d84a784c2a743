package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.io.Release;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code baton}. */
@Command(
        name = "baton",
        description = "Runs, checks, rehearses, packages and deploys BOINC jobs, and compares their results.",
        version = "baton " + Release.VERSION,
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            " 0:success",
            " 1:the job or the check failed",
            " 2:wrong usage",
            "75:stopped; run again to resume"
        })
public final class BatonCommand {
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            CheckCommand.class,
            DevicesCommand.class,
            InspectCommand.class,
            RehearseCommand.class,
            CompareCommand.class,
            PackageCommand.class,
            DeployCommand.class,
            PtxCommand.class,
            AutoComplete.GenerateCompletion.class,
            CommandLine.HelpCommand.class);

    private BatonCommand() {}

    public static void main(String[] args) {
        int status = execute(args);
        System.out.flush();
        if (compares(args)) {
            // It has loaded no native code, and loading some only to exit would take longer than the comparison.
            Runtime.getRuntime().halt(status);
        }
        Platform.current().exitNow(status);
    }

    static int execute(String... args) {
        // Any other status from a comparison is a verdict.
        int failed = compares(args) ? CompareCommand.NO_VERDICT : 1;
        try {
            // A server calls three times for each workunit, and picocli would take most of that time.
            Optional<CompareCommand> validator = CompareCommand.ofValidator(args);
            return validator.isPresent() ? validator.get().call() : parseAndExecute(args, failed);
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError problem) {
            return report(problem, failed);
        }
    }

    private static boolean compares(String... args) {
        return args.length > 0 && args[0].equals("compare");
    }

    private static int parseAndExecute(String[] args, int failed) {
        CommandLine line = new CommandLine(new BatonCommand());
        // Building a command's model is most of the start-up time, so only the one that is called gets it.
        List<Class<?>> called = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getPackageName().equals(BatonCommand.class.getPackageName())
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        (called.isEmpty() ? COMMANDS : called).forEach(line::addSubcommand);
        return line.setExpandAtFiles(false)
                .setExecutionExceptionHandler((problem, command, parsed) -> report(problem, failed))
                .execute(args);
    }

    private static int report(Throwable problem, int status) {
        if (problem instanceof BatonException || problem instanceof IOException) {
            System.err.println("baton: " + (problem instanceof IOException io ? Text.cause(io) : problem.getMessage()));
        } else {
            problem.printStackTrace(System.err);
        }
        return status;
    }
}
