package dev.baton.wrapper.process;

import static dev.baton.wrapper.zip.TestZips.FILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.zip.TestZips;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputZipsTest {
    private Slot slot;
    private Runnable pause = () -> {};

    @BeforeEach
    void makeSlotAsAClientWould(@TempDir Path directory) throws IOException {
        slot = new Slot(Files.createDirectory(directory.resolve("slot")));
        Files.writeString(directory.resolve("input"), "given");
        Files.writeString(slot.file("linked"), "<soft_link>../input</soft_link>\n");
        Files.writeString(slot.file("output"), "<soft_link>../result</soft_link>\n");
        Files.createSymbolicLink(slot.file("symlinked"), Path.of("../input"));
        Files.writeString(Files.createDirectory(slot.file("sub")).resolve("copied"), "given");
        Files.writeString(slot.file("job.xml"), "given");
    }

    private void unpack(boolean underClient, Object... fields) throws IOException {
        TestZips.write(slot.file("in.zip"), fields);
        new InputZips(slot, new Log(line -> {}), Platform.current(), pause)
                .unpack(List.of("in.zip"), underClient, 1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"linked", "output", "symlinked", "sub/copied", "./sub/../job.xml", "in.zip"})
    void nothingOfTheClientsIsReplacedAndNothingElseIsWritten(String name) {
        assertThatThrownBy(() -> unpack(true, "first", FILE, "", name, FILE, "other"))
                .isInstanceOf(BatonException.class)
                .hasMessageContainingAll("the input zip in.zip", "would replace the job's own file");
        assertThat(slot.file("first")).doesNotExist();
    }

    @Test
    void anEntryThatTheClientHasGivenTooIsLeftAsTheClientMadeIt() throws IOException {
        unpack(
                true,
                "linked",
                FILE,
                "given",
                "symlinked",
                FILE,
                "given",
                "job.xml",
                FILE,
                "given",
                "sub/new",
                FILE,
                "new");
        assertThat(slot.file("linked")).content().startsWith("<soft_link>");
        assertThat(slot.file("symlinked")).isSymbolicLink();
        assertThat(slot.file("sub/new")).hasContent("new");
    }

    @Test
    void anInterruptedUnpackingIsRepeatedAndStillSparesTheClientsFiles() throws IOException {
        pause = () -> {
            throw new CancellationException();
        };
        assertThatThrownBy(() -> unpack(true, "data", FILE, "whole")).isInstanceOf(CancellationException.class);
        assertThat(slot.file("data")).isEmptyFile();
        pause = () -> {};
        unpack(true, "data", FILE, "whole");
        assertThat(slot.file("data")).hasContent("whole");
        assertThatThrownBy(() -> unpack(true, "sub/copied", FILE, "other")).isInstanceOf(BatonException.class);
    }

    @Test
    void aLinkThatTheClientMadeOverAnEarlierWorkunitsFileIsSpared() throws IOException {
        unpack(true, "data", FILE, "first");
        Files.writeString(slot.file("data"), "<soft_link>../result</soft_link>\n");
        assertThatThrownBy(() -> unpack(true, "data", FILE, "second")).isInstanceOf(BatonException.class);
    }

    @Test
    void withNoClientOnlyTheJobsDefinitionIsSpared() throws IOException {
        unpack(false, "sub/copied", FILE, "other");
        assertThat(slot.file("sub/copied")).hasContent("other");
        assertThatThrownBy(() -> unpack(false, "job.xml", FILE, "other")).isInstanceOf(BatonException.class);
    }
}
