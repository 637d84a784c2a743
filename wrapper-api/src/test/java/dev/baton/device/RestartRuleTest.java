package dev.baton.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.device.RestartRule.Action;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Saved;
import dev.baton.device.RestartRule.Seat;
import dev.baton.testkit.Generators;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RestartRuleTest {
    @Provide
    Arbitrary<Saved> origins() {
        return Generators.origins();
    }

    @Provide
    Arbitrary<Fingerprint> fingerprints() {
        return Generators.fingerprints();
    }

    @Property(seed = "1", tries = 2000)
    void isTotalAndDiscardsOnlyWithCause(
            @ForAll("origins") Saved saved, @ForAll("origins") Saved now, @ForAll boolean bound) {
        Function<Fingerprint, List<Object>> model = print -> List.of(print.api(), print.model(), print.architecture());
        boolean unusable = !saved.identity().equals(now.identity())
                || (bound && !saved.device().map(model).equals(now.device().map(model)));
        RestartRule.Decision decision = RestartRule.decide(saved, now, bound);
        assertThat(decision.action() == Action.START_OVER).isEqualTo(unusable);
        assertThat(decision.reason()).isNotBlank();
    }

    @Property(seed = "1", tries = 200)
    void aCardsPlaceNeverMattersAndANewDriverOnlyRecompiles(
            @ForAll("fingerprints") Fingerprint was, @ForAll boolean bound) {
        Fingerprint twin = like(was, was.model(), was.driver());
        Fingerprint updated = like(was, was.model(), "new");
        Fingerprint other = like(was, "other", was.driver());
        assertThat(decide(was, twin, bound)).isEqualTo(Action.RESUME);
        assertThat(decide(was, updated, bound)).isEqualTo(Action.RECOMPILE);
        assertThat(decide(was, other, bound)).isEqualTo(bound ? Action.START_OVER : Action.RECOMPILE);
        assertThat(Stream.of(seat(0, twin), seat(1, twin), seat(0, updated), seat(0, other))
                        .map(after -> RestartRule.change(seat(0, was), after)))
                .containsExactly(Change.NONE, Change.CARD, Change.DRIVER, Change.MODEL);
    }

    @Property(seed = "1", tries = 50)
    void anUnidentifiedGpuIsComparedByItsNumber(@ForAll("fingerprints") Fingerprint was) {
        assertThat(RestartRule.change(seat(0, was), new Seat("ATI", 0, Optional.empty())))
                .isEqualTo(Change.NONE);
        assertThat(RestartRule.change(seat(0, was), new Seat("ATI", 1, Optional.empty())))
                .isEqualTo(Change.MODEL);
    }

    private static Fingerprint like(Fingerprint was, String model, String driver) {
        return new Fingerprint(was.api(), was.platform(), model, was.architecture(), driver, "elsewhere", "another");
    }

    private static Seat seat(int number, Fingerprint print) {
        return new Seat("ATI", number, Optional.of(print));
    }

    private static Action decide(Fingerprint was, Fingerprint is, boolean bound) {
        return RestartRule.decide(new Saved(Map.of(), Optional.of(was)), new Saved(Map.of(), Optional.of(is)), bound)
                .action();
    }
}
