package dev.baton.wrapper.process;

import static dev.baton.shims.os.ProcessSet.Reaction.ENDS;
import static dev.baton.shims.os.ProcessSet.Reaction.HANDLES;
import static dev.baton.shims.os.ProcessSet.Reaction.IGNORES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.shims.os.ProcessSet.Member;
import java.util.List;
import org.junit.jupiter.api.Test;

class StopOrderTest {
    private static final long WRAPPER = 1;
    private static final long TASK = 10;

    private final StopOrder order = new StopOrder(TASK, 0, 26);

    private List<Long> askedAt(double seconds, Member... alive) {
        return order.due(List.of(alive), seconds).stream().map(Member::pid).toList();
    }

    @Test
    void workersAreLeftAloneUntilTheMainProcessHasGone() {
        Member[] all = {new Member(TASK, WRAPPER, HANDLES), new Member(11, TASK, ENDS), new Member(12, WRAPPER, ENDS)};
        assertThat(askedAt(0, all)).containsExactly(TASK);
        assertThat(askedAt(9, all)).isEmpty();
        assertThat(askedAt(9.5, new Member(11, WRAPPER, ENDS), all[2])).containsExactly(11L, 12L);
    }

    @Test
    void aProgramUnderPlainScriptsIsAskedAsSoonAsTheyHaveGoneAndKeepsItsWorker() {
        Member worker = new Member(13, 12, ENDS);
        Member program = new Member(12, 11, HANDLES);
        assertThat(askedAt(0, new Member(TASK, WRAPPER, ENDS), new Member(11, TASK, ENDS), program, worker))
                .containsExactly(TASK);
        assertThat(askedAt(0.01, new Member(11, WRAPPER, ENDS), program, worker))
                .containsExactly(11L);
        assertThat(askedAt(0.02, new Member(12, WRAPPER, HANDLES), worker)).containsExactly(12L);
    }

    @Test
    void aProgramUnderAScriptThatDoesNotReactIsAskedOnceAndHasTimeToSave() {
        Member[] all = {new Member(TASK, WRAPPER, HANDLES), new Member(11, TASK, HANDLES)};
        askedAt(0, all);
        assertThat(askedAt(10, all)).containsExactly(11L);
        assertThat(askedAt(25, all)).isEmpty();
        assertThat(order.overdue(25)).isFalse();
        assertThat(order.overdue(26)).isTrue();
    }

    @Test
    void nobodyWaitsForAScriptThatIgnoresTheRequest() {
        assertThat(askedAt(0, new Member(TASK, WRAPPER, IGNORES), new Member(11, TASK, HANDLES)))
                .containsExactly(TASK, 11L);
        assertThat(order.overdue(19.9)).isFalse();
        assertThat(order.overdue(20)).isTrue();
    }

    @Test
    void aScriptThatPassesTheRequestOnAndExitsLeavesItsProgramTimeToSave() {
        askedAt(0, new Member(TASK, WRAPPER, HANDLES), new Member(11, TASK, HANDLES));
        assertThat(askedAt(4.9, new Member(11, WRAPPER, HANDLES))).isEmpty();
        assertThat(askedAt(5, new Member(11, WRAPPER, HANDLES))).containsExactly(11L);
    }

    @Test
    void whatAHandlerStartsInOrderToSaveIsNotAsked() {
        Member script = new Member(TASK, WRAPPER, HANDLES);
        askedAt(0, script);
        assertThat(askedAt(15, script, new Member(11, TASK, ENDS), new Member(12, 11, ENDS)))
                .isEmpty();
    }

    @Test
    void aWorkerStillWaitsWhenTheScriptBetweenEndsByItself() {
        Member main = new Member(TASK, WRAPPER, HANDLES);
        askedAt(0, main, new Member(11, TASK, ENDS), new Member(12, 11, ENDS));
        assertThat(askedAt(1, main, new Member(12, WRAPPER, ENDS))).isEmpty();
    }
}
