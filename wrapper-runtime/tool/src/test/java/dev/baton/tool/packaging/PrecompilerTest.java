package dev.baton.tool.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrecompilerTest {
    @TempDir
    Path directory;

    private String options = "";

    private List<AppFile> files(String body, Integer... capabilities) throws IOException {
        Path job = Files.createDirectories(directory.resolve("job"));
        Files.writeString(job.resolve("k.cl"), "void elsewhere(void); kernel void k(global int *a) { " + body + " }");
        Files.writeString(job.resolve("job.xml"), """
                <job_desc><kernel_task><source>k.cl</source><api>cuda</api><steps>1</steps>
                <buffer name="a" type="int" count="1" output="a"/><launch kernel="k" global="1" args="a"/>
                <param name="n"/><build_options>%s</build_options>
                <program name="other"><source>k.cl</source></program></kernel_task></job_desc>""".formatted(options));
        return Precompiler.withPtx(JobFolder.ofJob(job, List.of(), List.of()), List.of(capabilities), directory);
    }

    @Test
    void aPackageThatCouldNeverRunIsRefused() {
        assertThatThrownBy(() -> files("")).hasMessageContaining("cannot run [k.cl] without PTX");
        options = "-DN=$n";
        assertThatThrownBy(() -> files("", 75)).hasMessageContaining("the options -DN=$n cannot vary");
    }

    @Test
    void theJobOffersItsPtxAndWhatIsUnresolvedIsRefused() throws IOException {
        assumeTrue(
                Boolean.parseBoolean(System.getenv("CI")) || System.getenv("BATON_LIBCLC") != null,
                "this test needs Clang 19 and libclc, which scripts/test provides");
        assertThat(files("*a = 1;", 75)).extracting(AppFile::logicalName).contains("kernels1_sm_75.ptx");
        assertThat(directory.resolve("job.xml"))
                .content()
                .contains(
                        "<source>kernels2_sm_75.ptx</source></program><source>kernels1_sm_75.ptx</source></kernel_task>");
        assertThat(directory.resolve("kernels1_sm_75.ptx")).content().contains(".version 6.3\n.target sm_75\n");
        assertThatThrownBy(() -> files("elsewhere();", 75)).hasMessageContaining("nothing defines elsewhere");
    }
}
