package dev.baton.tool.deploy;

import static dev.baton.tool.deploy.SmallProject.LINUX;
import static dev.baton.tool.deploy.SmallProject.job;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanClassesTest {
    private static final String PTX_50 = "// made by hand\n.version 4.2\n.target sm_50\n";

    @TempDir
    Path directory;

    private SmallProject project;

    @BeforeEach
    void makeProject() throws IOException {
        project = new SmallProject(directory);
    }

    private Map<String, String> classesFor(String platform, Map<String, String> files) throws IOException {
        project.pack("1.00", platform, files);
        project.deploy();
        return project.classes();
    }

    @Test
    void openClGetsAClassForEachVendor() throws IOException {
        Map<String, String> classes = classesFor(LINUX, job("k.cl", "// no double here\nfloat doubled;"));
        assertThat(classes).containsOnlyKeys("opencl_amd_heat", "opencl_nvidia_heat", "opencl_intel_gpu_heat");
        assertThat(classes.get("opencl_amd_heat"))
                .contains("<gpu_type>amd<", "<opencl>1<", "<min_opencl_version>102<")
                .doesNotContain("double_precision_fp");
    }

    @Test
    void aClassAsksForWhatTheKernelsAndTheRuntimeUse() throws IOException {
        Map<String, String> files = job("k.cl", "#include \"sum.h\"");
        files.put("sum.h", "double4 sum;");
        files.compute(
                "job.xml",
                (name, text) -> text.replace("<steps>", "<build_options>-cl-std=CL2.0</build_options><steps>"));
        ByteArrayOutputStream runtime = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(runtime))) {
            byte[] library = "GLIBC_2.2.5\0GLIBC_2.34\0GLIBC_2.17\0".getBytes(ISO_8859_1);
            TarArchiveEntry entry = new TarArchiveEntry("lib/server/libjvm.so");
            entry.setSize(library.length);
            tar.putArchiveEntry(entry);
            tar.write(library);
            tar.closeArchiveEntry();
        }
        files.put("baton-runtime.tar.gz", runtime.toString(ISO_8859_1));
        assertThat(classesFor(LINUX, files).get("opencl_nvidia_heat"))
                .contains("<double_precision_fp>1<", "<min_opencl_version>200<", "<min_libc_version>234<");
    }

    @Test
    void ptxGivesTheLeastCapabilityAndDriver() throws IOException {
        Map<String, String> files = job("a.ptx", PTX_50, "b.ptx", ".version 6.3\n.target sm_75");
        project.pack("1.00", "windows_x86_64", files);
        Map<String, String> classes = classesFor(LINUX, files);
        assertThat(classes).containsOnlyKeys("cuda_heat", "cuda_heat_win");
        assertThat(classes.get("cuda_heat")).contains("<min_nvidia_compcap>500<", "<min_cuda_version>10000<");
        assertThat(classes.get("cuda_heat_win")).contains("<min_cuda_version>12000<");
        assertThat(project.contents.platforms()).contains("windows_x86_64");

        project.pack("1.01", LINUX, job("a.ptx", ".version 8.7\n.target sm_120"));
        project.deploy();
        assertThat(project.classes().get("cuda_heat")).contains("<min_nvidia_compcap>1200<", "version>12080<");
        project.gpus = Optional.of(Set.of(Vendor.AMD));
        assertThatThrownBy(project::plan).hasMessageContaining("no GPU of [amd]");
    }

    @Test
    void aLinkedAppsKernelsAreFoundInItsJars() throws IOException {
        ByteArrayOutputStream jar = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(jar)) {
            zip.putNextEntry(new ZipEntry("org/example/k.cu"));
        }
        project.pack("1.00", LINUX, Map.of("baton-app-1.jar", jar.toString(ISO_8859_1)));
        assertThat(project.deploy().warnings()).anyMatch(warning -> warning.contains("NVRTC"));
        assertThat(project.classes()).containsOnlyKeys("cuda_heat");
    }

    @Test
    void aKernelInAJavaStringCountsToo() throws IOException {
        ByteArrayOutputStream jar = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(jar)) {
            zip.putNextEntry(new ZipEntry("Orbits.class"));
            zip.write("\1\0\40kernel void k(global double *x) {}".getBytes(ISO_8859_1));
        }
        assertThat(classesFor(LINUX, Map.of("baton-app-1.jar", jar.toString(ISO_8859_1)))
                        .get("opencl_amd_heat"))
                .contains("<double_precision_fp>");
    }

    @Test
    void anAppsNameCannotMakeItsClassLookLikeAnotherVendors() throws IOException {
        project.app = "simulation";
        assertThat(classesFor(LINUX, job("k.cl", "")).keySet())
                .hasSize(3)
                .allMatch(name -> name.matches("opencl_(amd|nvidia|intel_gpu)_[0-9a-f]{8}"));
    }

    @Test
    void theBuiltInClassesInUseSurviveTheNewFile() throws IOException {
        project.write("apps/other/2.5/" + LINUX + "__mt/version.xml", "");
        project.contents.versions().add(new VersionName("other", 100, LINUX, "opencl_nvidia_101"));
        project.contents.versions().add(new VersionName("other", 100, LINUX, "vbox64_mt"));
        VersionName custom = new VersionName("other", 100, LINUX, "avx512");
        project.contents.versions().add(custom);
        project.pack("1.00", LINUX, job("k.cl", ""));
        assertThatThrownBy(project::plan).hasMessageContainingAll("apps/other/1.00", "avx512", "cannot restate");

        project.contents.deprecated().add(custom);
        project.deploy();
        Map<String, String> classes = project.classes();
        assertThat(classes.get("mt")).contains("<max_threads>64<", "<min_ncpus>2<", "<nthreads_cmdline>1<");
        assertThat(classes.get("opencl_nvidia_101")).contains("<gpu_type>nvidia<", "<min_opencl_version>101<");
        assertThat(classes.get("vbox64_mt")).contains("<virtualbox>1<", "<is64bit>1<", "<max_threads>");
    }

    @Test
    void theProjectsOwnFileIsOnlyAddedTo() throws IOException {
        // BOINC's sample has an unclosed tag like this one.
        String own = "<plan_classes>\n\t<plan_class><name> own </name><min_ncpus>2<min_ncpus></plan_class>\n";
        project.write("plan_class_spec.xml", own + "</plan_classes>\n<!-- </plan_classes> -->");
        assertThat(classesFor(LINUX, job("k.cl", ""))).hasSize(4);
        assertThat(project.read("plan_class_spec.xml")).startsWith(own).endsWith("<!-- </plan_classes> -->");

        project.write("plan_class_spec.xml", own);
        assertThatThrownBy(project::plan).hasMessageContaining("plan_class_spec.xml has no <plan_classes>");
    }

    @Test
    void aClassThatThePackageNamesIsDefinedToFit() throws IOException {
        Map<String, String> files = job("k.cl", "", "k.ptx", PTX_50);
        project.pack("1.00", LINUX + "__opencl_ati", files);
        project.pack("1.00", LINUX + "__cuda", files);
        VersionName ancient = new VersionName("other", 100, LINUX, "cuda");
        project.contents.versions().add(ancient);
        assertThatThrownBy(project::plan).hasMessageContaining("cuda matches only cards that are too old");

        project.contents.versions().remove(ancient);
        project.deploy();
        assertThat(project.classes().get("opencl_ati")).contains("<gpu_type>amd<");
        assertThat(project.classes().get("cuda")).contains("compcap>500<").doesNotContain("max_nvidia_compcap");
        project.pack("1.01", LINUX + "__cuda", job("k.cl", ""));
        assertThatThrownBy(project::plan).hasMessageContaining("has no kernels for");
    }

    @Test
    void anAppForCpusLeavesTheBuiltInClassesAloneAndIsWarnedOf() throws IOException {
        project.gpus = Optional.of(Set.of());
        project.pack("1.00", LINUX + "__mt", job("k.cl", ""));
        Map<String, String> files = job("k.cl", "");
        files.put("report", "#!/usr/bin/env bash\n");
        project.pack("1.00", "windows_x86_64", files);
        assertThat(project.deploy().warnings())
                .anyMatch(warning -> warning.contains("has kernels and no plan class"))
                .contains("report is a shell script, which Windows cannot run");
        assertThat(project.root.resolve("plan_class_spec.xml")).doesNotExist();
    }
}
