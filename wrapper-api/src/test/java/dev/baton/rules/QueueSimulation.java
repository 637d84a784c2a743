package dev.baton.rules;

import dev.baton.rules.ClientModel.Restart;
import dev.baton.rules.ModelJob.Gpu;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Prints the table of docs/restarts.md: what waiting wins and costs over many random queues, each with one restart. */
public final class QueueSimulation {
    private static final int QUEUES = 1000;
    private static final long YEAR = 365 * 86_400;
    private static final List<Gpu> GPUS =
            List.of(new Gpu("Kestrel", 1), new Gpu("Osprey", 0.7), new Gpu("Merlin", 1.3));

    private QueueSimulation() {}

    private record Totals(double lost, double idle, int waited, int won) {}

    public static void main(String[] args) {
        System.out.println("| GPUs | Job length | Queued behind | Lost, starting over at once | Lost, with the rule "
                + "| Waiting wins | Idle GPU time |");
        for (int gpus = 2; gpus <= 3; gpus++) {
            for (long minutes : List.of(10L, 120L, 1440L)) {
                for (int behind : List.of(8, 0)) {
                    row(GPUS.subList(0, gpus), minutes, behind);
                }
            }
        }
    }

    /** Figures are minutes for each restart that put a job on a GPU that did not fit. */
    private static void row(List<Gpu> gpus, long minutes, int behind) {
        double[] sums = new double[3];
        int swaps = 0;
        int waited = 0;
        int won = 0;
        for (int seed = 0; seed < QUEUES; seed++) {
            Totals atOnce = play(seed, gpus, 60 * minutes, behind, ModelJob.START_OVER_AT_ONCE);
            if (atOnce.lost() > 1) {
                Totals rule = play(seed, gpus, 60 * minutes, behind, RecoveryRule::decide);
                swaps++;
                sums[0] += atOnce.lost();
                sums[1] += rule.lost();
                sums[2] += rule.idle();
                waited += rule.waited();
                won += rule.won();
            }
        }
        System.out.printf(
                "| %d | %d min | %d | %.1f min | %.1f min | %.0f%% | %.1f min |%n",
                gpus.size(),
                minutes,
                behind,
                sums[0] / swaps / 60,
                sums[1] / swaps / 60,
                100.0 * won / waited,
                sums[2] / swaps / 60);
    }

    /** The jobs that run at the restart began at random earlier times, so they hold the GPUs in any order. */
    private static Totals play(int seed, List<Gpu> gpus, long length, int behind, Function<Situation, Action> rule) {
        Random random = new Random(seed * 7919L);
        List<ModelJob> jobs = new ArrayList<>();
        long restart = 0;
        for (int i = 0; i < 2 * gpus.size() + behind; i++) {
            // The first jobs only stagger the starts of the others.
            long own = (long) (length * (i < gpus.size() ? 0.4 * random.nextDouble() : 0.75 + random.nextDouble() / 2));
            jobs.add(new ModelJob(ModelJob.Kind.REFUSES_MODEL, own + 1, YEAR, rule));
            restart = i < gpus.size()
                    ? Math.max(restart, (long) (own / gpus.get(i).speed()) + 2)
                    : restart;
        }
        ClientModel client = new ClientModel(gpus, jobs);
        if (!client.run(List.of(new Restart(restart + (long) (0.6 * length * random.nextDouble()), gpus)), YEAR)) {
            throw new AssertionError("queue " + seed + " did not end");
        }
        return new Totals(
                jobs.stream().mapToDouble(job -> job.computed - job.length()).sum(),
                client.idleSeconds(),
                jobs.stream().mapToInt(job -> job.timesWaited).sum(),
                jobs.stream().mapToInt(job -> job.timesWaitingWon).sum());
    }
}
