package dev.baton.wrapper.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AttemptTest {
    private final Attempt attempt = new Attempt(true, 0.5, 100);

    @Test
    void aTouchedCheckpointAndOldProgressShowNothing() {
        attempt.checkpointed(101);
        attempt.checkpointed(102);
        attempt.checkpointed(103);
        attempt.reported(0.5);
        assertThat(attempt.progressed(200)).isFalse();
        attempt.reported(1);
        assertThat(attempt.progressed(200)).isFalse();
    }

    @Test
    void newProgressCountsOnceItIsSaved() {
        attempt.reported(0.6);
        assertThat(attempt.progressed(5000)).isFalse();
        attempt.checkpointed(5000);
        assertThat(attempt.progressed(5000)).isTrue();
    }

    @Test
    void withNoReportsItTakesSeveralCheckpointsOrALongRunAfterOne() {
        attempt.checkpointed(101);
        assertThat(List.of(attempt.progressed(700), attempt.progressed(701))).containsExactly(false, true);
        attempt.checkpointed(106);
        attempt.checkpointed(111);
        assertThat(attempt.progressed(111)).isTrue();
    }

    @Test
    void aTaskThatDeclaresNoCheckpointIsJudgedByItsProgressOrItsTime() {
        Attempt undeclared = new Attempt(false, 0.5, 100);
        assertThat(List.of(undeclared.progressed(699), undeclared.progressed(700)))
                .containsExactly(false, true);
        undeclared.reported(0.6);
        assertThat(undeclared.progressed(101)).isTrue();
    }

    @Test
    void theLogDoesNotCallAFreshStartAResumeWithNoLoss() {
        assertThat(attempt.account()).endsWith("no saved work lost");
        attempt.reported(0.01);
        attempt.reported(0.6);
        assertThat(attempt.account()).endsWith("went back by itself from 50.0% to 1.0%");
    }
}
