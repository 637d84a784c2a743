package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The distribution for Windows. Wine passes OpenCL calls on to PoCL. */
@Tag("long")
class ToolUnderWine {
    @TempDir
    Path directory;

    private Tool baton(Object... arguments) throws Exception {
        ProcessBuilder builder = Tool.command(directory, arguments);
        List<String> command = new ArrayList<>(builder.command());
        command.set(
                0,
                Tool.ROOT
                        .resolve("wrapper-runtime/target/baton-windows/bin/baton.exe")
                        .toString());
        command.add(0, "wine");
        return Tool.run(builder.command(command));
    }

    @Test
    void aKernelTaskGivesWhatItGivesOnLinux() throws Exception {
        Path windows = Tool.sample("heat-diffusion", directory.resolve("windows"));
        Path linux = Tool.sample("heat-diffusion", directory.resolve("linux"));
        assertThat(baton("devices").succeeded().out()).contains("pthread");
        baton("check", windows).succeeded();
        baton("run", windows).succeeded();
        Tool.run(directory, "run", linux).succeeded();
        assertThat(windows.resolve("plate.npy")).hasSameBinaryContentAs(linux.resolve("plate.npy"));
    }

    @Test
    void aKernelTaskIsRehearsed() throws Exception {
        Path job = Tool.sample("heat-diffusion", directory, 3000);
        assertThat(baton("rehearse", job).succeeded().out()).contains("Identical to the unbroken run");
    }

    @Test
    void wrongUsageHasItsStatus() throws Exception {
        assertThat(baton("nonsense").status()).isEqualTo(2);
    }
}
