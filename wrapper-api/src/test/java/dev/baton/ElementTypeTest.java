package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ElementTypeTest {
    @Test
    void aNumberConvertsOnlyIfNothingIsLost() {
        assertThat(ElementType.FLOAT.bits(3)).isEqualTo(Float.floatToRawIntBits(3));
        assertThat(ElementType.FLOAT.bits(Double.NaN)).isEqualTo(Float.floatToRawIntBits(Float.NaN));
        assertThat(ElementType.DOUBLE.bits(0.1f)).isEqualTo(Double.doubleToRawLongBits(0.1f));
        assertThat((int) ElementType.INT.bits(0xFFFF_FFFFL)).isEqualTo(-1);
        assertThat(ElementType.BYTE.bits(-128.0)).isEqualTo(-128);
        Map<Number, ElementType<?>> inexact = Map.of(
                0.1,
                ElementType.FLOAT,
                (1 << 24) + 1,
                ElementType.FLOAT,
                Long.MAX_VALUE,
                ElementType.DOUBLE,
                0x1p63,
                ElementType.LONG,
                Float.NaN,
                ElementType.INT,
                1L << 32,
                ElementType.INT,
                -129,
                ElementType.BYTE,
                BigInteger.ONE,
                ElementType.LONG);
        inexact.forEach((number, type) -> assertThatThrownBy(() -> type.bits(number))
                .hasMessageContainingAll(type + " cannot hold", number.toString()));
    }
}
