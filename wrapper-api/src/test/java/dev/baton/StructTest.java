package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class StructTest {
    @Test
    void fieldsArePaddedAsInC() {
        Struct inner = Struct.of((short) 2, (byte) 3);
        assertThat(HexFormat.of()
                        .formatHex(Struct.of((byte) 1, new Struct[] {inner, inner}, 4, 5L, new byte[] {6})
                                .bytes()))
                .isEqualTo("0100" + "02000300" + "02000300" + "0000" + "04000000" + "0500000000000000"
                        + "0600000000000000");
    }

    @Test
    void aVectorIsAlignedToItsSizeAndThreeTakeTheRoomOfFour() {
        assertThat(Struct.vector(1f, 2f, 3f).size()).isEqualTo(16);
        assertThat(Struct.of((byte) 1, Struct.vector(1L, 2L, 3L, 4L)).size()).isEqualTo(64);
    }

    @Test
    void aBadFieldIsNamed() {
        assertThatThrownBy(() -> Struct.of(1, "two")).hasMessageContainingAll("field 2", "not a String");
        assertThatThrownBy(() -> Struct.of(1, 2, null)).hasMessageContainingAll("field 3", "not null");
        assertThatThrownBy(() -> Struct.vector(1f, 2.0)).hasMessageContaining("component 2 of a vector is a Double");
        assertThatThrownBy(() -> Struct.vector(1, 2, 3, 4, 5)).hasMessageContaining("not 5");
    }
}
