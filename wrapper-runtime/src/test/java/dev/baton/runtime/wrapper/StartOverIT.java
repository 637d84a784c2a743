package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Starting over puts the job's files back exactly, or fails. These GPUs do not exist, and so differ by number. */
class StartOverIT extends WrapperHarness {
    private static final String LARGE = "0123456789".repeat(2000);

    /** Lists every name, kind, mode, link and checksum that is the job's. */
    private static final String SURVEY = """
            find . ../../projects/test -mindepth 1 \\( -name 'baton_*' -o -name 'boinc_*' -o -name stderr.txt \\
                -o -name init_data.xml -o -name wrapper_checkpoint.txt -o -name foreign \\) -prune \\
                -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort
            """;

    /** A task that surveys its files, does damage on GPU 0 and waits there, and elsewhere refuses to resume. */
    private String damaging(String damage, String... tags) throws IOException {
        String script = script("[ -e restart ] && exit 1\n(" + SURVEY + ") >../../survey$1\n[ $1 = 1 ] && exit\n"
                + damage + "\ntouch restart; await never");
        return program("/bin/sh", script + " $GPU_DEVICE_NUM", tags);
    }

    private StandInClient move() throws IOException {
        client.environment("OCL_ICD_VENDORS", "none")
                .moveTo(Place.gpu("ATI", 0))
                .start();
        awaitFile("restart");
        quit();
        return client.moveTo(Place.gpu("ATI", 1)).start();
    }

    private void moveAndCompare() throws IOException {
        move().awaitSuccess();
        assertThat(client.read("../../survey1")).contains("job.xml").isEqualTo(client.read("../../survey0"));
    }

    /** Leaves room for copies of the scripts, but not of {@link #LARGE}. */
    private void smallBudget() {
        client.set("rsc_disk_bound", 100_000);
    }

    @Test
    void everyKindOfChangeIsUndone() throws IOException {
        client.output("out");
        client.output("result");
        client.input("in", "input");
        Files.createSymbolicLink(file("linked"), Path.of("../../projects/test/behind"));
        String first =
                "echo earlier; mkdir -p tree/deep gone; for f in a b c d e tree/deep/f gone/g; do echo $f >$f; done; ln -s a link";
        String damage = """
                echo later; echo oops >&2; echo more >>a; rm b; chmod 700 c tree; mkdir -p new/deep; touch new/deep/x tree/y
                touch -r d time; echo D >d; touch -r time d; rm e; mkdir e; rm -r gone; echo file >gone; ln -sf c link
                mv tree/deep moved; ln -s ../moved tree/deep; echo half >linked
                cd ../../projects/test; echo half >0_result; echo changed >0_in; echo kept >foreign; cd -
                """;
        String out = tag("stdout_filename", "out");
        job(task(first, out), damaging(damage, out, tag("stderr_filename", "err")));
        moveAndCompare();
        assertThat(client.project().resolve("0_out")).hasContent("earlier");
        assertThat(client.project().resolve("foreign")).hasContent("kept");
    }

    @Test
    void largeFilesComeBackFromTheirZipOrInput() throws IOException {
        smallBudget();
        client.input("in.zip", zip("data/large", LARGE));
        Files.writeString(client.project().resolve("physical"), LARGE + "copied");
        write("copied", LARGE + "copied");
        job(unzip("in.zip"), task("echo once >>../../runs"), damaging("echo x >data/large; echo x >>copied"));
        moveAndCompare();
        assertThat(lines("../../runs")).hasSize(1);
    }

    @Test
    void aStartOverThatIsCutShortIsCompletedAtTheNextStart() throws IOException {
        smallBudget();
        byte[] zip = zip("large", LARGE);
        client.input("in.zip", zip);
        job(unzip("in.zip"), damaging("echo x >large; echo unreadable >../../projects/test/0_in.zip"));
        assertThat(move().awaitExit().verdict()).isEqualTo(Exit.Verdict.POSTPONED);
        client.input("in.zip", zip);
        client.start().awaitSuccess();
        assertThat(file("large")).hasContent(LARGE);
    }

    @Test
    void aLargeStdoutIsCutBack() throws IOException {
        smallBudget();
        String out = tag("stdout_filename", "out");
        job(task("seq 9000", out), damaging("echo more", out));
        moveAndCompare();
        assertThat(client.log()).doesNotContain("from the first task");
    }

    @Test
    void aLargeResultOfAnEarlierTaskIsMadeAgain() throws IOException {
        smallBudget();
        job(task("echo run >>../../runs; seq 9000 >>large"), damaging("echo x >>large"));
        moveAndCompare();
        assertThat(lines("../../runs")).hasSize(2);
        assertThat(client.log()).contains("from the first task, as large cannot be restored");
    }

    @Test
    void aFileThatCannotBeRestoredFailsTheJobByName() throws IOException {
        smallBudget();
        write("unique.dat", LARGE);
        job(damaging("echo x >>unique.dat"));
        move();
        fails(195, "it changed unique.dat");
        assertThat(file("../../survey1")).doesNotExist();
    }

    @Test
    void daemonsAreRestartedOnCleanFiles() throws IOException {
        job(
                task("echo started >>daemon; await never", "<daemon/>"),
                task(
                        "await daemon; [ -e restart ] && exit 1; [ -e ../../moved ] && exit; touch ../../moved restart; await never"));
        move().awaitSuccess();
        assertThat(lines("daemon")).containsExactly("started");
    }

    @Test
    void theLogSaysThatADirectoryOutsideTheSlotWasNotReset() throws IOException {
        String script = script("cd $1; [ -e restart ] && exit 1; [ $2 = 1 ] && exit; touch restart; await never");
        job(program("/bin/sh", "$PWD/" + script + " $PWD $GPU_DEVICE_NUM", tag("exec_dir", "$PROJECT_DIR")));
        assertThat(move().awaitSuccess().log()).contains(client.project() + " could not be reset");
    }

    @Test
    void pipesClosedDirectoriesAndNamesThatAreNotTextComeBack() throws IOException {
        String first =
                "mkfifo pipe; mkdir -p fixed/deep; echo a >fixed/deep/a; chmod -R a-w fixed; echo b >$(printf 'caf\\351')";
        String damage = """
                rm pipe caf*; mkfifo other; chmod -R u+w fixed; echo x >fixed/deep/a; touch fixed/new; chmod 0 fixed
                mkdir -p closed/in; touch closed/in/x $(printf '\\377'); chmod 0 closed/in closed
                """;
        job(task(first), damaging(damage));
        move().awaitSuccess();
        assertThat(Files.mismatch(file("../../survey0"), file("../../survey1"))).isEqualTo(-1);
        assertThat(client.log()).doesNotContain("from the first task");
    }

    @Test
    void manyQuickTasksShareABaselineAndStartOverFromIt() throws IOException {
        List<String> tasks = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            tasks.add(program("/bin/sh", "-c \"echo " + i + " >>order\""));
        }
        tasks.add(damaging("echo damage >>order"));
        job(tasks.toArray(String[]::new));
        moveAndCompare();
        assertThat(lines("order")).hasSize(30).doesNotHaveDuplicates();
    }

    @Test
    void copiesMakeWayWhenTheJobNearsItsDiskBound() throws IOException {
        client.set("rsc_disk_bound", 1_000_000);
        write("input", LARGE.repeat(4));
        job(task("head -c 880000 /dev/zero >large; await go")).start().awaitLog("near its disk bound");
        client.await("the copies go", () -> Files.notExists(file("baton_state/originals")));
        signal("go").awaitSuccess();
    }

    @Test
    void aJobRunsWhenNoCopyCanBeKept() throws IOException {
        write("baton_state/originals", "in the way");
        job(task("true")).start().awaitSuccess();
        assertThat(client.log()).contains("cannot be kept");
    }
}
