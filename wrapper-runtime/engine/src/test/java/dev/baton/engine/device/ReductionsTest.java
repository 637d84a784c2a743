package dev.baton.engine.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Source;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class ReductionsTest {
    @Test
    void thePtxWasMadeFromTodaysSource() throws Exception {
        byte[] digest = MessageDigest.getInstance("SHA-256")
                .digest(Source.resource("reduce.cl").text().getBytes(UTF_8));
        assertThat(Source.resource("reduce.ptx").text().lines().findFirst().orElseThrow())
                .as("run scripts/reduce-ptx")
                .contains(HexFormat.of().formatHex(digest));
    }
}
