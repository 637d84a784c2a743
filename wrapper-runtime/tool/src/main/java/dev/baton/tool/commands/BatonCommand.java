package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.io.Release;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.util.List;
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
        Platform.current().exitNow(status);
    }

    static int execute(String... args) {
        CommandLine line = new CommandLine(new BatonCommand());
        // Building a command's model is most of the start-up time, so only the one that is called gets it.
        List<Class<?>> called = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getPackageName().equals(BatonCommand.class.getPackageName())
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        (called.isEmpty() ? COMMANDS : called).forEach(line::addSubcommand);
        line.setExpandAtFiles(false).setExecutionExceptionHandler((problem, command, parsed) -> {
            if (!(problem instanceof BatonException || problem instanceof IOException)) {
                throw problem;
            }
            System.err.println("baton: " + (problem instanceof IOException io ? Text.cause(io) : problem.getMessage()));
            return command.getCommandSpec().exitCodeOnExecutionException();
        });
        try {
            return line.execute(args);
        } catch (VirtualMachineError | LinkageError e) {
            // The JVM's own status for these is 1, which from a comparison means that the results differ.
            System.err.println("baton: " + e);
            return called.contains(CompareCommand.class) ? CompareCommand.NO_VERDICT : 1;
        }
    }
}
