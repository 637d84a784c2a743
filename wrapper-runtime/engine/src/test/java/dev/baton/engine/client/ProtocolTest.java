package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.InitData;
import dev.baton.engine.client.SharedMemory.Channel;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtocolTest {
    private static final long SECOND = 1_000_000_000;

    private final SharedMemory memory = new SharedMemory(ByteBuffer.allocate(SharedMemory.SIZE));
    private final Control control = new Control();
    private final InitData data =
            new InitData(Map.of("wu_cpu_time", "10", "fraction_done_start", "0.5", "fraction_done_end", "0.7"), "");
    private final Accounts accounts = new Accounts(data, () -> 0);
    private final AtomicInteger rereads = new AtomicInteger();
    private Mailbox mailbox;
    private Protocol protocol;

    @TempDir
    Path slot;

    @BeforeEach
    void connect() throws IOException {
        mailbox = Mailbox.open(
                new Slot(slot),
                new JobInfo(new Slot(slot), new Log(line -> {}), data, List.of(), false),
                Platform.current());
        protocol = protocol(Optional.empty());
    }

    @Test
    void obeysEachRequestInTheStepThatFindsIt() throws IOException {
        request("<suspend/>");
        assertThat(control.suspended()).isTrue();
        request("<resume/>");
        assertThat(control.interrupted()).isFalse();
        request("<reread_app_info/>");
        assertThat(rereads).hasValue(1);
        request("<quit/>");
        assertThat(control.stop()).hasValue(Control.Stop.QUIT);
        request("<abort/>");
        request("<quit/>");
        assertThat(control.stop()).hasValue(Control.Stop.ABORT);
    }

    @Test
    void everyStatusHasBothTimesAndTheScaledFraction() throws IOException {
        accounts.fraction(0.5);
        accounts.childCpu(2);
        protocol.step(0);
        Report first = status();
        assertThat(List.of(first.cpu(), first.checkpointCpu(), first.fraction()))
                .containsExactly(12.0, 10.0, 0.6);
        protocol.step(SECOND - 1);
        assertThat(memory.unread(Channel.STATUS)).isFalse();
        protocol.step(1);
        assertThat(status()).isEqualTo(first);
    }

    @Test
    void aCheckpointShowsEvenWithNoCpuTimeAndWaitsForTheChannel() throws IOException {
        protocol.step(0);
        accounts.checkpointed(10);
        protocol.step(0);
        assertThat(status().checkpointCpu()).isEqualTo(10);
        protocol.step(0);
        assertThat(status().checkpointCpu()).isGreaterThan(10);
    }

    @Test
    void thirtySilentRoundsEndTheJobButOneLongSleepDoesNot() throws IOException {
        protocol.step(3600 * SECOND);
        memory.overwrite(Channel.HEARTBEAT, "<heartbeat/>");
        rounds(31);
        assertThat(control.stopping()).isFalse();
        rounds(1);
        assertThat(control.stop()).hasValue(Control.Stop.CLIENT_GONE);
    }

    @Test
    void aKnownClientIsJudgedByItsProcessAlone() throws IOException {
        AtomicBoolean alive = new AtomicBoolean(true);
        protocol = protocol(Optional.of(alive::get));
        rounds(100);
        assertThat(control.stopping()).isFalse();
        alive.set(false);
        rounds(1);
        assertThat(control.stop()).hasValue(Control.Stop.CLIENT_GONE);
    }

    @Test
    void aTrickleNeverOverwritesOneThatTheClientHasNotTaken() throws IOException {
        Path file = Files.writeString(slot.resolve("trickle_up.xml"), "from the last start");
        connect();
        mailbox.trickleUp("kind", "next");
        rounds(2);
        assertThat(memory.take(Channel.TRICKLE_UP)).contains("<have_new_trickle_up/>");
        rounds(2);
        assertThat(file).hasContent("from the last start");
        Files.delete(file);
        rounds(1);
        assertThat(file).hasContent("<variety>kind</variety>\nnext");
        memory.take(Channel.TRICKLE_UP);
        Files.delete(file);
        rounds(1);
        assertThat(mailbox.hasMail()).isFalse();
    }

    private Protocol protocol(Optional<BooleanSupplier> alive) {
        return new Protocol(memory, control, accounts, mailbox, data, alive, rereads::incrementAndGet);
    }

    private void rounds(int count) throws IOException {
        for (int round = 0; round < count; round++) {
            protocol.step(SECOND);
        }
    }

    private void request(String message) throws IOException {
        assertThat(memory.offer(Channel.CONTROL, message)).isTrue();
        protocol.step(0);
    }

    private record Report(double cpu, double checkpointCpu, double fraction) {}

    private Report status() {
        String message = memory.take(Channel.STATUS);
        return new Report(
                SharedMemory.number(message, "current_cpu_time"),
                SharedMemory.number(message, "checkpoint_cpu_time"),
                SharedMemory.number(message, "fraction_done"));
    }

    @Test
    void timeFromAnEarlierStartIsNoCheckpoint() throws IOException {
        accounts.carryOver(50, 50);
        protocol.step(0);
        assertThat(status()).isEqualTo(new Report(50, 10, 0.5));
    }

    @Test
    void mailThatTheClientHasNotTakenGoesAtTheNextStart() throws IOException {
        Files.createFile(slot.resolve("part"));
        mailbox.trickleUp("kind", "first");
        mailbox.trickleUp("kind", "second");
        mailbox.upload("part");
        rounds(1);
        memory.take(Channel.TRICKLE_UP);
        connect();
        for (String body : List.of("first", "second")) {
            rounds(1);
            assertThat(memory.take(Channel.TRICKLE_UP).contains("<have_new_upload_file/>"))
                    .isEqualTo(body.equals("first"));
            assertThat(slot.resolve("trickle_up.xml")).content().endsWith(body);
            Files.delete(slot.resolve("trickle_up.xml"));
        }
    }
}
