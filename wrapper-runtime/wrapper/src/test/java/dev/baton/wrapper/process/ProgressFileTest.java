package dev.baton.wrapper.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressFileTest {
    @Property(seed = "1")
    void anyTextGivesAFraction(@ForAll("texts") String text, @ForAll boolean whole) {
        assertThat(ProgressFile.parse(text, whole).orElse(0)).isBetween(0.0, 1.0);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings().withChars("019.,eD+-% \nnaif").ofMaxLength(12);
    }

    @Property(seed = "1")
    void aHalfWrittenNumberNeverReadsAsMoreThanTheWhole(@ForAll @IntRange(max = 1000) int thousandths) {
        double fraction = thousandths / 1000.0;
        for (String text : List.of(
                String.format(Locale.ROOT, "%f\n", fraction), String.format(Locale.GERMANY, "%e\n", fraction))) {
            assertThat(ProgressFile.parse(text, false)).hasValue(fraction);
            for (int length = 0; length < text.length(); length++) {
                assertThat(ProgressFile.parse(text.substring(0, length), false).orElse(0))
                        .as(text + length)
                        .isLessThanOrEqualTo(fraction);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ".5 | 0.5",
                "0,25 | 0.25",
                "2.5D-01 | 0.25",
                "25 % | 0.25",
                "0.1;0.2 done;nan | 0.2",
                "7 | 1",
                "-0.5 | -1",
                "inf | -1"
            })
    void theLastNumberCountsHoweverItIsSpelt(String lines, double fraction) {
        assertThat(ProgressFile.parse(lines.replace(';', '\n'), true).orElse(-1))
                .isEqualTo(fraction);
    }
}
