package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TimersTest {
    @Test
    void aTimerThatThrowsIsReportedOnceAndTheOthersGoOn() {
        Timers timers = new Timers();
        AtomicInteger runs = new AtomicInteger();
        List<Throwable> failures = new ArrayList<>();
        timers.onTick(() -> {
            throw new StackOverflowError();
        });
        Runnable stop = timers.onTick(runs::incrementAndGet);
        timers.run(failures::add);
        timers.run(failures::add);
        stop.run();
        timers.run(failures::add);
        assertThat(runs).hasValue(2);
        assertThat(failures).singleElement().isInstanceOf(StackOverflowError.class);
    }
}
