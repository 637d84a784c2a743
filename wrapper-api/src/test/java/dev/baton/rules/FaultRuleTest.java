package dev.baton.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.rules.FaultRule.Blame;
import dev.baton.rules.FaultRule.Fail;
import dev.baton.rules.FaultRule.Postpone;
import dev.baton.rules.FaultRule.Setbacks;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultRuleTest {
    @Test
    void theWorkunitsFaultFailsAtOnce() {
        assertThat(FaultRule.decide(Blame.WORKUNIT, Setbacks.NONE)).isEqualTo(new Fail());
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "1, 2", "5, 32", "6, 60", "89, 60"})
    void delaysDoubleUpToAnHour(int count, int minutes) {
        assertThat(FaultRule.decide(Blame.COMPUTER, new Setbacks(count, 0, Duration.ZERO)))
                .isEqualTo(new Postpone(Duration.ofMinutes(minutes)));
    }

    @ParameterizedTest
    @CsvSource({"9, 6000, false", "10, 239, false", "10, 240, true", "90, 0, true"})
    void theComputersFaultFailsOnlyWhenTriesAndHoursHaveBothGone(int count, int minutes, boolean fails) {
        assertThat(
                        FaultRule.decide(Blame.COMPUTER, new Setbacks(count, 0, Duration.ofMinutes(minutes)))
                                instanceof Fail)
                .isEqualTo(fails);
    }

    @Test
    void aDoubtfulFaultFailsWhenItRecursWhateverElseHappened() {
        assertThat(FaultRule.decide(Blame.EITHER, new Setbacks(8, 1, Duration.ZERO)))
                .isInstanceOf(Postpone.class);
        assertThat(FaultRule.decide(Blame.EITHER, new Setbacks(2, 2, Duration.ZERO)))
                .isEqualTo(new Fail());
    }
}
