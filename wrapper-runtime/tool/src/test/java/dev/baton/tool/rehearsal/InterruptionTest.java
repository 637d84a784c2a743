package dev.baton.tool.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.baton.testkit.Report;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterruptionTest {
    /** A job of 100 s, which was stopped 7 s after its last checkpoint or its start. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0.4 | true  | 0 0.4 0.6 1      | restart: resuming               | 0  | false
            0.4 | true  | 0 0.4 0.3 0.5 1  | nothing                         | 10 | false
            0.4 | true  | 0 0.4 0.05 0.5 1 | nothing                         | 35 | true
            0.4 | true  | 0 0.3 1          | restart: a -> b: starting over  | 40 | true
            0.4 | false | 0 0.4 1          | the task says: starting over    | 0  | false
            0   | true  | 0 1              | nothing                         | 7  | false
            0   | false | 0 1              | nothing                         | 7  | true
            """)
    void theLossIsReadFromTheProgressThatFollows(
            double progress, boolean checkpointed, String fractions, String log, double lost, boolean everything) {
        var reports = Stream.of(fractions.split(" ", -1))
                .map(text -> new Report(0, 0, Double.parseDouble(text), ""))
                .toList();
        Interruption stop = new Interruption(progress, 7, checkpointed, reports, log);
        assertThat(stop.lostSeconds(100)).isCloseTo(lost, within(1e-9));
        assertThat(stop.lostEverything()).isEqualTo(everything);
    }
}
