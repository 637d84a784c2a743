package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the client asks reaches every process of the job, and nothing outlives it. */
class ProcessTreeIT extends WrapperHarness {
    private static final List<String> EVERYONE = List.of("task", "child", "grandchild", "detached", "daemon");

    /** Starts a task with a child, a grandchild and an orphan in a session of its own, beside a daemon. */
    private void startFamily(String... arguments) throws IOException {
        String idle = script("put $1 $$; exec sleep 300");
        String child = script("sh " + idle + " grandchild & put child $$; wait");
        job(
                        program("/bin/sh", idle + " daemon", "<daemon/>"),
                        task(
                                "[ -e go ] && exit; sh %s & (setsid sh %s detached &); mkfifo gate; put task $$; read line <gate"
                                        .formatted(child, idle)))
                .start(arguments);
        awaitFile(EVERYONE.toArray(String[]::new));
    }

    private boolean allAre(char state) {
        return EVERYONE.stream().allMatch(name -> state(name) == state);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void suspendResumeAndQuitReachEveryone(boolean tstp) throws IOException {
        startFamily(tstp ? new String[] {"--use_tstp"} : new String[0]);
        client.suspend().await("all are stopped", () -> allAre('T'));
        client.resume().await("all go on", () -> allAre('S'));
        client.suspend().await("all are stopped again", () -> allAre('T'));
        quit();
        assertThat(allAre('Z')).isTrue();
        assertThat(client.log()).doesNotContain("killing");
    }

    @Test
    void aTaskCanCatchTheSuspensionWithTstp() throws IOException {
        job(task("trap 'touch caught' TSTP; mkfifo gate; exec 3<>gate; touch ready; read line <&3; await never"))
                .start("--use_tstp");
        awaitFile("ready").suspend();
        assertThat(awaitFile("caught").running()).isTrue();
    }

    @Test
    void aTrapForTstpRunsThoughItsShellIsBusyAndWhatItStartsIsNotPaused() throws IOException {
        String worker = "sleep 300 & put worker $!";
        job(task("trap 'sleep 0.6; touch caught' TSTP; " + worker
                        + "; mkfifo gate; exec 3<>gate; : >ready; read line <&3; wait"))
                .start("--use_tstp");
        awaitFile("ready").suspend();
        awaitFile("caught").await("its worker is stopped", () -> state("worker") == 'T');
        client.resume().await("its worker goes on", () -> state("worker") == 'S');
    }

    @Test
    void theTaskIsAskedFirstAndKeepsItsWorkerAndDaemonWhileItSaves() throws IOException {
        String save = "sleep 0.3; kill -0 $(cat worker daemon) && touch saved; exit";
        job(
                        task("put daemon $$; exec sleep 300", "<daemon/>"),
                        task("sleep 300 & put worker $!; trap '" + save + "' TERM; touch ready; wait"))
                .start();
        awaitFile("daemon", "ready");
        quit();
        assertThat(file("saved")).exists();
        assertThat(List.of(state("worker"), state("daemon"))).containsOnly('Z');
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sh %s; touch after",
                "sh %s & trap 'sleep 0.3; kill $!; wait' TERM; touch set; wait",
                "sh %s & trap 'sleep 0.3; kill $!' TERM; touch set; wait"
            })
    void aProgramUnderAScriptIsAskedExactlyOnce(String launch) throws IOException {
        String program = script("trap 'echo TERM >>heard' TERM; touch ready; await heard; sleep 0.8; touch saved");
        job(task((launch.contains("trap") ? "" : "touch set; ") + launch.formatted(program)))
                .start();
        awaitFile("set", "ready");
        quit();
        assertThat(lines("heard")).hasSize(1);
        assertThat(file("saved")).exists();
        assertThat(file("after")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"kill -9 $$, killed from outside", "kill $$, signal 15", "sh -c 'kill -9 $$'; exit, exit status 137"})
    void aTaskThatIsKilledFromOutsideRunsAgainLater(String ending, String logged) throws IOException {
        job(task("[ -e go ] && exit; " + ending)).start();
        assertThat(client.awaitExit().verdict()).as(client.log()).isEqualTo(Exit.Verdict.POSTPONED);
        assertThat(client.log()).contains(logged);
        signal("go").start().awaitSuccess();
    }

    @Test
    void nothingOutlivesAFinishedJob() throws IOException {
        startFamily();
        write("gate", "open\n");
        client.awaitSuccess();
        assertThat(allAre('Z')).isTrue();
    }

    @Test
    void nothingOutlivesAnAbort() throws IOException {
        startFamily();
        assertThat(client.abort().status()).isEqualTo(194);
        assertThat(allAre('Z')).isTrue();
    }

    @Test
    void aKillTakesTheTreeAndTheNextStartEndsTheDetachedSurvivor() throws IOException {
        startFamily();
        awaitStarts(2);
        client.kill();
        eventually(
                () -> "the tree dies",
                () -> Stream.of("task", "child", "grandchild", "daemon").allMatch(name -> state(name) == 'Z'));
        assertThat(state("detached")).isNotEqualTo('Z');
        signal("go").start().awaitSuccess();
        assertThat(state("detached")).isEqualTo('Z');
    }

    @Test
    void aProcessThatDetachesJustBeforeAKillIsEndedAtTheNextStart() throws IOException {
        job(task("[ -e go ] && exit; setsid sh " + script("echo $$ >detached; kill -9 $1; exec sleep 300") + " $PPID"))
                .start()
                .awaitExit();
        signal("go").start().awaitSuccess();
        assertThat(state("detached")).isEqualTo('Z');
    }

    @Test
    void aSuspendedChildHasTimeToSaveAndExitZeroOnTermIsNoFinish() throws IOException {
        String child = script("trap 'sleep 0.3; echo state >saved; exit' TERM; touch ready; await never");
        job(
                        task("echo run >>runs; [ -e saved ] && exit; trap 'exit 0' TERM; put task $$; sh " + child
                                + " & wait"),
                        task("touch second"))
                .start();
        awaitFile("ready").suspend().await("it is stopped", () -> state("task") == 'T');
        quit();
        assertThat(file("saved")).hasContent("state");
        assertThat(file("second")).doesNotExist();
        client.start().awaitSuccess();
        assertThat(lines("runs")).hasSize(2);
    }

    @Test
    void whatIgnoresTermIsKilledAfterTheGracePeriod() throws IOException {
        job(task("trap '' TERM; put task $$; exec sleep 300")).start();
        awaitFile("task");
        quit();
        assertThat(state("task")).isEqualTo('Z');
        assertThat(client.log()).contains("killing what has not ended after 20 s");
    }

    /** The task signals both itself, so that the gap is as short on a loaded machine as it is in a shutdown. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "kill $PPID $$",
                "(sleep 0.1; kill $PPID) & kill $$",
                "trap 'exit 1' TERM; (sleep 0.1; kill $PPID) & kill $$",
                "trap 'exit 0' TERM; kill $PPID $$"
            })
    void aSystemShutdownIsAStopWhicheverDiesFirst(String shutdown) throws IOException {
        job(task("echo run >>runs; [ -e go ] && exit; " + shutdown + "; await never"))
                .start();
        assertThat(client.awaitExit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
        signal("go").start().awaitSuccess();
        assertThat(lines("runs")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"exit 3, exit status 3", "kill -SEGV $$, signal 11"})
    void aFailedTaskFailsTheJob(String ending, String logged) throws IOException {
        job(task("sleep 300 & put child $!; " + ending), task("touch second")).start();
        fails(195, logged);
        assertThat(file("second")).doesNotExist();
        assertThat(state("child")).isEqualTo('Z');
    }

    @Test
    void aTimeLimitEndsItsOwnTaskOnly() throws IOException {
        job(
                        task("put daemon $$; exec sleep 300", "<daemon/>"),
                        task("sleep 300 & put helper $!; await daemon"),
                        task("(setsid sleep 300 & put detached $!); put task $$; exec sleep 300", tag("time_limit", 2)),
                        task("touch last; await go"))
                .start();
        awaitFile("last");
        assertThat(List.of(state("task"), state("detached"))).containsOnly('Z');
        assertThat(List.of(state("daemon"), state("helper"))).doesNotContain('Z');
        signal("go").awaitSuccess();
    }

    @Test
    void aTaskCanWaitForItsChildren() throws IOException {
        job(task("(setsid sh -c 'sleep 0.5; touch late' &)", "<wait_for_children/>"), task("cp late seen"))
                .start()
                .awaitSuccess();
        assertThat(file("seen")).exists();
    }
}
