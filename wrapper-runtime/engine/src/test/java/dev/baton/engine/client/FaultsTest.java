package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.BatonException;
import dev.baton.Message;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.rules.FaultRule;
import dev.baton.rules.FaultRule.Blame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultsTest {
    private long hours;

    private final Clock clock = new Clock() {
        @Override
        public long nanos() {
            return 0;
        }

        @Override
        public long epochMillis() {
            return Duration.ofHours(hours).toMillis();
        }
    };

    @TempDir
    Path slot;

    private Faults nextStart() {
        return new Faults(new Slot(slot), new Log(line -> {}), clock);
    }

    @Test
    void triesThatPassInNoTimeDoNotFailTheJob() {
        for (int start = 0; start < 20; start++) {
            assertThat(nextStart().judge(Blame.COMPUTER, "no GPU")).isInstanceOf(Outcome.Postponed.class);
        }
        hours = 4;
        assertThat(nextStart().judge(Blame.COMPUTER, "no GPU"))
                .isEqualTo(new Outcome.Failed(195, Message.notice("Gave up after 20 tries without progress: no GPU")));
    }

    @Test
    void aStartCountsOnceAndProgressStartsTheCountAgain() throws IOException {
        Faults start = nextStart();
        start.judge(Blame.EITHER, "one thread");
        start.judge(Blame.EITHER, "another");
        hours = 1;
        assertThat(nextStart().setbacks()).isEqualTo(new FaultRule.Setbacks(1, 1, Duration.ofHours(1)));
        nextStart().progressed();
        assertThat(nextStart().setbacks()).isEqualTo(FaultRule.Setbacks.NONE);
    }

    @Test
    void theReleasedRecordHasOnlyACount() throws IOException {
        Files.write(
                Files.createDirectory(slot.resolve(Slot.STATE)).resolve("setbacks"),
                new Header().put("count", 3).encode("setbacks"));
        assertThat(nextStart().judge(Blame.COMPUTER, "why"))
                .isEqualTo(new Outcome.Postponed(Duration.ofMinutes(8), Message.notice("why")));
    }

    @Test
    void aWrongPathFailsAndAnyOtherFileErrorPostpones() throws IOException {
        Path plain = Files.createFile(slot.resolve("plain"));
        for (Path wrong :
                List.of(slot.resolve("missing/out"), plain.resolve("out"), slot, slot.resolve("x".repeat(300)))) {
            assertThat(nextStart().ofFile("out", errorInWriting(wrong), 7))
                    .as(wrong.toString())
                    .isInstanceOf(Outcome.Failed.class);
        }
        assertThat(nextStart().ofFile("out", errorInWriting(Path.of("/dev/full")), 7))
                .isInstanceOf(Outcome.Postponed.class);
        assertThat(nextStart().ofFile("out", new IOException("in another language"), 7))
                .isInstanceOf(Outcome.Postponed.class);
    }

    @Test
    void anExceptionFailsUnlessAShortageIsBehindIt() {
        assertThat(nextStart().of(new RuntimeException(errorInWriting(Path.of("/dev/full"))), 7))
                .isInstanceOf(Outcome.Postponed.class);
        assertThat(nextStart().of(new OutOfMemoryError("unable to create native thread: possibly out of memory"), 7))
                .isInstanceOf(Outcome.Postponed.class);
        assertThat(nextStart().of(new OutOfMemoryError("Java heap space"), 7)).isInstanceOf(Outcome.Failed.class);
        assertThat(nextStart().of(new IOException("line 3 is no number"), 7)).isInstanceOf(Outcome.Failed.class);
        assertThat(nextStart().of(new BatonException("named"), 7)).isEqualTo(new Outcome.Failed(7, "named"));
    }

    @Test
    void aClassThatCannotBeLoadedPostponesOnlyInBatonsOwnCode() {
        assertThat(nextStart().ofRuntime(new NoClassDefFoundError("Libc"), 7)).isInstanceOf(Outcome.Postponed.class);
        assertThat(nextStart().of(new NoClassDefFoundError("TheApp"), 7)).isInstanceOf(Outcome.Failed.class);
        assertThat(nextStart().ofRuntime(new BatonException("named"), 7)).isEqualTo(new Outcome.Failed(7, "named"));
    }

    private static IOException errorInWriting(Path file) {
        return org.junit.jupiter.api.Assertions.assertThrows(IOException.class, () -> Files.writeString(file, "text"));
    }
}
