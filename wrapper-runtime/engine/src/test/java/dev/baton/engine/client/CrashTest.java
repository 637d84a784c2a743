package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.rules.FaultRule.Blame;
import org.junit.jupiter.api.Test;

class CrashTest {
    @Test
    void aFaultNamesItsSignalAndFrame() {
        String report = """
                #
                # A fatal error has been detected by the Java Runtime Environment:
                #
                #  SIGSEGV (0xb) at pc=0x00007fd27983b1e3, pid=10284, tid=10287
                #
                # Problematic frame:
                # C  [libdriver.so+0x11e3]  launch+0x18
                #
                """;
        Crash expected = new Crash(Blame.EITHER, "SIGSEGV in [libdriver.so+0x11e3]  launch+0x18");
        assertThat(Crash.of(report)).isEqualTo(expected);
        assertThat(Crash.of(report.replace("\n", "\r\n"))).isEqualTo(expected);
    }

    @Test
    void aShortageIsTheComputersFault() {
        assertThat(Crash.of("""
                        #
                        # There is insufficient memory for the Java Runtime Environment to continue.
                        # Native memory allocation (mmap) failed to map 67108864 bytes.
                        """))
                .isEqualTo(new Crash(Blame.COMPUTER, "Native memory allocation (mmap) failed to map 67108864 bytes."));
    }

    @Test
    void aReportThatWasCutShortStillCounts() {
        assertThat(Crash.of("#\n# A fat")).isEqualTo(new Crash(Blame.EITHER, "a fatal error"));
    }
}
