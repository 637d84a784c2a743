package dev.baton.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.rules.ClientModel.Restart;
import dev.baton.rules.ModelJob.Gpu;
import dev.baton.rules.ModelJob.Kind;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The recovery rule under a model of the client's scheduler. */
class RecoveryPropertiesTest {
    private static final long MONTH = 30 * 86_400;
    private static final Gpu KESTREL = new Gpu("Kestrel", 1);
    private static final Gpu OSPREY = new Gpu("Osprey", 1);

    record Plan(Kind kind, long length, long deadline) {}

    /** The client restarts after this long, with the same GPUs if {@code gpus} is empty. */
    record Stop(long after, List<Gpu> gpus) {}

    record Scenario(List<Gpu> gpus, List<Plan> plans, List<Stop> stops) {
        List<ModelJob> play() {
            List<ModelJob> jobs = plans.stream()
                    .map(plan -> new ModelJob(plan.kind(), plan.length(), plan.deadline(), RecoveryRule::decide))
                    .toList();
            List<Restart> restarts = new ArrayList<>();
            Restart last = new Restart(0, gpus);
            for (Stop stop : stops) {
                last = new Restart(last.time() + stop.after(), stop.gpus().isEmpty() ? last.gpus() : stop.gpus());
                restarts.add(last);
            }
            assertThat(new ClientModel(gpus, jobs).run(restarts, MONTH))
                    .as("every job ends")
                    .isTrue();
            return jobs;
        }
    }

    @Provide
    Arbitrary<Scenario> scenarios() {
        Arbitrary<List<Gpu>> gpus = Arbitraries.of(KESTREL, new Gpu("Osprey", 0.6), new Gpu("Merlin", 1.5))
                .list()
                .ofMinSize(1)
                .ofMaxSize(4);
        Arbitrary<Plan> plans = Combinators.combine(
                        Arbitraries.of(Kind.class),
                        Arbitraries.longs().between(5, 12_000),
                        Arbitraries.of(600L, 5000L, 20_000L, 60_000L, MONTH))
                .as(Plan::new);
        Arbitrary<Stop> stops = Combinators.combine(
                        Arbitraries.longs().between(1, 5000), Arbitraries.oneOf(Arbitraries.just(List.<Gpu>of()), gpus))
                .as(Stop::new);
        return Combinators.combine(
                        gpus,
                        plans.list().ofMinSize(1).ofMaxSize(8),
                        stops.list().ofMaxSize(10))
                .as(Scenario::new);
    }

    @Property(seed = "1", tries = 300)
    void everyJobEndsFarBelowTheClientsLimitOfPostponements(@ForAll("scenarios") Scenario scenario) {
        assertThat(scenario.play()).allMatch(job -> job.mostWaits <= 25 && job.computed > job.length() - 0.01);
    }

    @Property(seed = "2", tries = 300)
    void noJobComputesOnMixedState(@ForAll("scenarios") Scenario scenario) {
        assertThat(scenario.play()).noneMatch(job -> job.mixed);
    }

    @Property(seed = "3", tries = 300)
    void everyWaitLeavesTimeToDoItAllAgain(@ForAll("scenarios") Scenario scenario) {
        assertThat(scenario.play()).allMatch(job -> job.leastTimeAfterWait >= job.length());
    }

    @Property(seed = "4", tries = 300)
    void noJobLosesMoreThanStartingOverAtOnceWouldHave(@ForAll("scenarios") Scenario scenario) {
        assertThat(scenario.play())
                .allMatch(job -> job.computed - job.length() <= job.atStake + 0.01)
                .noneMatch(job -> job.furthestWorkDeleted);
    }

    @Property(seed = "5", tries = 50)
    void aJobThatAlternatesBetweenTwoGpusEnds(@ForAll Kind kind, @ForAll("turns") long turn) {
        List<Restart> swaps = LongStream.range(1, 100)
                .mapToObj(i -> new Restart(i * turn, List.of(i % 2 == 0 ? KESTREL : OSPREY)))
                .toList();
        ModelJob job = new ModelJob(kind, 10 * turn, MONTH, RecoveryRule::decide);
        assertThat(new ClientModel(List.of(KESTREL), List.of(job)).run(swaps, 21 * turn))
                .isTrue();
    }

    @Provide
    Arbitrary<Long> turns() {
        return Arbitraries.longs().between(2, 4000);
    }

    /** Client 7.20.5 gives the same figures for these queues. */
    @Example
    void aRestartThatSwapsTwoJobsLosesNothing() {
        assertThat(lostInSwap(ModelJob.START_OVER_AT_ONCE, 8, 130, 130, 41, 67, 29))
                .containsExactly(0L, 100L, 92L, 0L, 0L, 0L);
        assertThat(lostInSwap(RecoveryRule::decide, 8, 130, 130, 41, 67, 29)).containsOnly(0L);
        assertThat(lostInSwap(RecoveryRule::decide, 8, 130, 130)).containsExactly(0L, 100L, 0L);
    }

    private static List<Long> lostInSwap(Function<Situation, Action> rule, long... lengths) {
        List<ModelJob> jobs = LongStream.of(lengths)
                .mapToObj(length -> new ModelJob(Kind.REFUSES_MODEL, length, MONTH, rule))
                .toList();
        List<Gpu> gpus = List.of(KESTREL, OSPREY);
        assertThat(new ClientModel(gpus, jobs).run(List.of(new Restart(100, gpus)), 500))
                .isTrue();
        return jobs.stream().map(job -> Math.round(job.computed - job.length())).toList();
    }
}
