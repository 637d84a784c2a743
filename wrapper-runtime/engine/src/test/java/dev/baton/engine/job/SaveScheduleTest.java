package dev.baton.engine.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SaveScheduleTest {
    private double seconds = 100;
    private Duration period = Duration.ofSeconds(60);
    private final SaveSchedule schedule = new SaveSchedule(() -> seconds, () -> period);

    private boolean dueAfter(double more, boolean writing) {
        seconds += more;
        schedule.update(writing);
        return schedule.due();
    }

    @Test
    void aSaveFallsDueEachPeriodButNotDuringAWrite() {
        assertThat(dueAfter(59, false)).isFalse();
        assertThat(dueAfter(1, true)).isFalse();
        assertThat(dueAfter(0, false)).isTrue();
        schedule.restart();
        assertThat(schedule.due()).isFalse();
        assertThat(dueAfter(59, false)).isFalse();
    }

    @Test
    void theLongerOfTheAppsAndTheVolunteersPeriodsCounts() {
        schedule.minPeriod(Duration.ofSeconds(90));
        assertThat(dueAfter(89, false)).isFalse();
        assertThat(dueAfter(1, false)).isTrue();
        period = Duration.ofSeconds(300);
        assertThat(dueAfter(0, false)).isFalse();
    }

    @Test
    void halfThePeriodIsTheTimeToGetMemoryReady() {
        seconds += 29;
        assertThat(schedule.update(false)).isFalse();
        seconds += 1;
        assertThat(schedule.update(false)).isTrue();
    }

    @Test
    void aSaveThatIsWantedAtOnceStaysDue() {
        schedule.saveAtOnce();
        schedule.minPeriod(Duration.ofDays(1));
        assertThat(dueAfter(0, true)).isTrue();
    }
}
