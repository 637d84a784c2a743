package dev.baton.tool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.client.Ending;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.job.RunCommandLink;
import dev.baton.shims.os.Platform;
import dev.baton.tool.packaging.LinkedApp;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a linked app with no client, in a JVM like that of its package, and shows its progress. */
final class AppProcess {
    private AppProcess() {}

    /** Returns the command's exit status. With {@code again} its saved work is dropped. */
    static int run(LinkedApp app, Path directory, List<String> arguments, boolean again, ProgressBar bar)
            throws IOException {
        List<String> options = new ArrayList<>(app.javaOptions());
        options.add("-D" + RunCommandLink.PROPERTY + "=" + (again ? RunCommandLink.AGAIN : "resume"));
        List<String> command = new ArrayList<>(new LinkedApp(app.jars(), app.mainClass(), options).command());
        command.addAll(arguments);
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectInput(Redirect.INHERIT)
                .redirectOutput(Redirect.INHERIT)
                .start();
        Platform.current().onTermination(() -> {
            // On Windows that would be a kill, and the console tells the app of Ctrl-C itself.
            if (process.supportsNormalTermination()) {
                process.toHandle().destroy();
            }
        });
        try (BufferedReader errors = process.errorReader(UTF_8)) {
            for (String line = errors.readLine(); line != null; line = errors.readLine()) {
                show(line, bar);
            }
        }
        bar.clear();
        int status = process.onExit().join().exitValue();
        // As under a client, status 0 means success only with the finish file.
        if (Disk.exists(directory.resolve(Slot.FINISH_FILE))) {
            return status == 0 ? 0 : 1;
        }
        return status == 0 || status == Ending.TRY_AGAIN ? Ending.TRY_AGAIN : 1;
    }

    private static void show(String line, ProgressBar bar) {
        int mark = line.lastIndexOf(RunCommandLink.PROGRESS);
        if (mark != 0) {
            bar.print(mark < 0 ? line : line.substring(0, mark));
        }
        String[] numbers = mark < 0
                ? new String[0]
                : line.substring(mark + RunCommandLink.PROGRESS.length()).split(" ", -1);
        if (numbers.length == 2 && numbers[1].matches("\\d+\\.\\d+(E-?\\d+)?")) {
            bar.update(Double.parseDouble(numbers[0]), Double.parseDouble(numbers[1]));
        }
    }
}
