package dev.baton.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Each command of {@code baton}, from start to exit, on a job of one task and on one of a hundred. */
final class ToolBench {
    private final Bench bench;
    private final Table table;

    ToolBench(Bench bench, Table table) {
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        String task = "<task><application>/bin/echo</application><stdout_filename>out</stdout_filename></task>\n";
        for (int round = 0; round < 3; round++) {
            for (int tasks : List.of(1, 100)) {
                Path job = bench.newDirectory();
                Files.writeString(job.resolve("job.xml"), "<job_desc>\n" + task.repeat(tasks) + "</job_desc>\n");
                String column = tasks == 1 ? "1 task, ms" : tasks + " tasks, ms";
                time(column, "check", job);
                time(column, "rehearse", job, "--output", "out");
                time(column, "package", job, "--app", "a", "--to", bench.newDirectory());
                time(column, "run", job);
                time(column, "inspect", job);
            }
            time("1 task, ms", "devices");
            time("1 task, ms", "--help");
        }
    }

    private void time(String column, Object... arguments) throws Exception {
        double began = Meter.now();
        Bench.baton(arguments);
        table.add("`baton " + arguments[0] + "`", column, Meter.now() - began);
    }
}
