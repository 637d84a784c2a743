package dev.baton.wrapper.jobxml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.BatonException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
    private static Expression parse(String text) {
        return ExpressionParser.read(new Cursor(text, 1), new Names(Map.of(), Set.of(), Set.of(), List.of("STEP")));
    }

    private static BigInteger value(Expression expression, long step) {
        return expression.value(Map.of("STEP", BigInteger.valueOf(step)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            $STEP                          | 7
            $(1 + 2 * $STEP - 3)           | 12
            $(100 - 10 - 1)                | 89
            $(100 / 10 * 3 % STEP)         | 2
            $(-7 / 2)                      | -3
            $(-7 % 2)                      | -1
            $(1 << 2 + 1 >> 1)             | 4
            $(min(STEP, 3) * max(-1, -2))  | -3
            $(roundup(STEP, 4) + roundup(8, 4)) | 16
            $(0xFFFFFFFFFFFFFFFF - STEP)   | 18446744073709551608
            $( (1e3) )                     | 1000
            """)
    void arithmeticIsThatOfC(String text, BigInteger value) {
        assertThat(value(parse(text), 7)).isEqualTo(value);
    }

    @Test
    void nestingAndLengthAreBounded() {
        assertThatThrownBy(() -> parse("$" + "(".repeat(100_000))).hasMessageContaining("32 levels");
        assertThatThrownBy(() -> parse("$(" + "-".repeat(100_000))).hasMessageContaining("500 characters");
        assertThatThrownBy(() -> parse("$(" + "1+".repeat(100_000))).hasMessageContaining("500 characters");
    }

    @ParameterizedTest
    @CsvSource({"'roundup(STEP % 100, 64)', true", "STEP * 16 * 4 + 128, true", "STEP * 64 + 32, false"})
    void wholeGroupsAreSeenWithoutTryingEachStep(String size, boolean whole) {
        Expression remainder = parse("$(" + size + ")").multipleOf(parse("$(64)"), "x");
        assertThat(remainder.holds(Map.of(), "STEP", Interval.of(0, 1L << 50))).isEqualTo(whole);
    }

    private static String random(Random random, int depth) {
        if (depth == 0) {
            return List.of("STEP", "STEP", "3", "-5", "40", "0x4000000000000000")
                    .get(random.nextInt(6));
        }
        Operator operator = Operator.values()[random.nextInt(Operator.values().length)];
        String left = random(random, depth - 1);
        String right = random(random, random.nextInt(depth));
        return Character.isLetter(operator.spelling.charAt(0))
                ? operator.spelling + "(" + left + "," + right + ")"
                : "(" + left + operator.spelling + right + ")";
    }

    @Test
    void aSpanIsRefusedExactlyIfOneOfItsStepsWouldBe() {
        Random random = new Random(1);
        int refused = 0;
        for (int trial = 0; trial < 3000; trial++) {
            Expression expression = parse("$(" + random(random, 1 + random.nextInt(3)) + ")")
                    .as("x", Interval.of(-random.nextInt(50), random.nextInt(500)));
            int first = random.nextInt(8);
            int last = first + random.nextInt(50);
            Throwable atAStep = catchThrowable(() -> {
                for (int step = first; step <= last; step++) {
                    value(expression, step);
                }
            });
            Throwable ahead = catchThrowable(() -> expression.verify(Map.of(), "STEP", Interval.of(first, last)));
            assertThat(String.valueOf(ahead)).as(expression.text()).isEqualTo(String.valueOf(atAStep));
            refused += ahead instanceof BatonException ? 1 : 0;
        }
        assertThat(refused).isBetween(500, 2500);
    }
}
