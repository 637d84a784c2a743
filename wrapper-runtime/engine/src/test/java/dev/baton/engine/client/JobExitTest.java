package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.InitData;
import dev.baton.Message;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobExitTest {
    private static final long SECOND = 1_000_000_000;

    private final Control control = new Control();
    private final StopDeadline deadline = new StopDeadline(control);
    private final List<Integer> exits = new ArrayList<>();
    private Slot slot;
    private JobExit exit;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        slot = new Slot(directory);
        Log log = new Log(line -> {});
        Mailbox mailbox =
                Mailbox.open(slot, new JobInfo(slot, log, InitData.NONE, List.of(), false), Platform.current());
        exit = new JobExit(
                slot,
                log,
                control,
                new Accounts(InitData.NONE, () -> 0),
                mailbox,
                new ClientConnection(null, control),
                new Faults(slot, log, Clock.SYSTEM),
                deadline,
                false,
                () -> {},
                exits::add);
    }

    /** The seconds until the process is ended. */
    private int secondsLeft() {
        int seconds = 1;
        while (exit.enforceDeadlines(SECOND) && seconds < 1000) {
            seconds++;
        }
        return seconds;
    }

    @Test
    void anAppThatLingersIsEndedBeforeTheClientWouldAbortIt() {
        exit.conclude(new Outcome.Finished());
        assertThat(secondsLeft()).isEqualTo(240);
        assertThat(exits).containsExactly(0);
        assertThat(slot.file(Slot.FINISH_FILE)).hasContent("0");
    }

    @ParameterizedTest
    @CsvSource({"false, 31", "true, 56"})
    void workThatIgnoresAStopIsCutOffBeforeTheClientWouldKillIt(boolean saving, int seconds) {
        if (saving) {
            deadline.hold();
        }
        control.requestStop(Control.Stop.QUIT);
        assertThat(secondsLeft()).isEqualTo(seconds);
        assertThat(exits).containsExactly(0);
    }

    @Test
    void aThreadThatFailsStopsTheJobAndPostponesIt() {
        exit.threadFailed(new IllegalStateException("a timer broke"));
        assertThat(control.stopping()).isTrue();
        assertThat(exit.conclude(control.stopped())).isZero();
        assertThat(slot.file(Slot.TEMPORARY_EXIT)).content().startsWith("60\n").contains("a timer broke");
    }

    @Test
    void aFinishThatAQuitOvertakesLeavesNoFinishFile() {
        control.requestStop(Control.Stop.QUIT);
        assertThat(exit.conclude(new Outcome.Finished())).isZero();
        assertThat(slot.file(Slot.FINISH_FILE)).doesNotExist();
    }

    @Test
    void aDelayStaysWithinWhatTheClientHonours() {
        exit.conclude(new Outcome.Postponed(Duration.ofDays(3), Message.of("later\nand more")));
        assertThat(slot.file(Slot.TEMPORARY_EXIT)).content().isEqualTo("86400\nlater\n\n");
    }
}
