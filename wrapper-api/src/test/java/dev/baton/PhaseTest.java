package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PhaseTest {
    private final Phase range = Phase.range(0, -1, (from, count) -> {});
    private final Phase steps = Phase.steps(10, step -> {});

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(() -> Phase.range(-1, 5, (from, count) -> {}))
                .hasMessageContaining("18446744073709551615, is above its last, 5");
        assertThatThrownBy(() -> Phase.until(-1, step -> true)).hasMessageContaining("-1 steps");
        assertThatThrownBy(() -> range.multipleOf(0)).hasMessageContaining("multipleOf must be at least 1");
        assertThatThrownBy(() -> range.atMost(100).multipleOf(256))
                .hasMessageContaining("a multiple of 256 and at most 100");
        assertThatThrownBy(() -> range.saveEvery(2)).hasMessageContaining("saveEvery is for steps");
        assertThatThrownBy(() -> steps.multipleOf(2)).hasMessageContaining("for a range");
        assertThatThrownBy(() -> steps.weight(Double.NaN)).hasMessageContaining("weight");
    }

    @Test
    void aLargeMultipleRaisesTheUsualMaximum() {
        assertThat(range.multipleOf(1L << 40).most()).isEqualTo(1L << 40);
    }
}
