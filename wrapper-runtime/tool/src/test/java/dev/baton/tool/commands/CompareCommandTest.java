package dev.baton.tool.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The statuses are those of script_validator: 0 is a match, 3 a reason to try again, and any other a mismatch. */
class CompareCommandTest {
    @TempDir
    Path directory;

    private Path file(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    private static int compare(Object... arguments) {
        return BatonCommand.execute(Stream.concat(Stream.of("compare"), Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new));
    }

    @Test
    void onlyAComparisonGivesAVerdict() throws IOException {
        Path one = file("one", "a\nb\n");
        Path other = file("other", "b\na\n");
        assertThat(compare(one, other)).isEqualTo(1);
        assertThat(compare("--lines", one, other)).isZero();
        assertThat(compare(one, directory.resolve("absent"))).isEqualTo(3);
        assertThat(compare(one, other, other)).isEqualTo(3);
        assertThat(compare("--line-set", one, other)).isEqualTo(3);
        assertThat(compare("--rules", file("rules", "<compare><out/></compare>"), one, one))
                .isEqualTo(3);
    }

    @Test
    void foldersAreComparedByTheirOwnRules() throws IOException {
        Path one = file("one/hits", "a\nb\n").getParent();
        Path other = file("other/hits", "b\na\n").getParent();
        file("one/baton_state/finished", "");
        assertThat(compare(one, other)).isEqualTo(1);
        file("one/compare.xml", "<compare><output name='hits' as='lines'/></compare>");
        assertThat(compare(one, other)).isZero();
        file("other/more/extra", "");
        assertThat(compare(one, other)).isEqualTo(1);
    }

    @Test
    void aValidatorsCallsGiveTheSameStatuses() throws IOException {
        Path template = file("out", "<file_ref><open_name>a</open_name></file_ref>");
        Path rules = file("rules", "<compare><output name='a' type='half'/></compare>");
        Path whole = file("whole", "12");
        Path cut = file("cut", "1");
        assertThat(compare("--template", template, "--rules", rules, "--", whole, whole))
                .isZero();
        assertThat(compare("--template", template, "--rules", rules, "--", whole, cut))
                .isEqualTo(1);
        assertThat(compare("--template", template, "--rules", rules, "--", whole))
                .isEqualTo(3);
        assertThat(compare("--template", template, "--rules", rules, "--alone", whole))
                .isZero();
        assertThat(compare("--template", template, "--rules", rules, "--alone", cut))
                .isEqualTo(1);
        assertThat(compare("--template", template, "--rules", rules, "--alone", directory))
                .isEqualTo(3);
    }

    @Test
    void aTemplateNamesAServersFiles() throws IOException {
        Path template = file("out", """
                <file_info><name><OUTFILE_0/></name></file_info>
                <result>
                  <file_ref><file_name><OUTFILE_0/></file_name><open_name>hits</open_name></file_ref>
                  <file_ref><file_name><OUTFILE_1/></file_name><open_name>extra</open_name><optional/></file_ref>
                  <file_ref><file_name><OUTFILE_2/></file_name><open_name>log</open_name><no_validate/></file_ref>
                </result>""");
        String rules = "--rules=" + file("rules", "<compare><output name='hits' as='lines'/></compare>");
        String named = "--template=" + template;
        Path one = file("upload/1f/wu_0_r1_0", "a\nb\n");
        Path other = file("upload/2e/wu_1_r2_0", "b\na\n");
        Path absent = directory.resolve("upload/3d/absent");
        assertThat(compare(rules, named, one, absent, one, other, absent, absent))
                .isZero();
        assertThat(compare(rules, named, one, one, one, other, absent, one)).isEqualTo(1);
        assertThat(compare(rules, named, one, other)).isEqualTo(3);
        assertThat(compare(rules, named, "--alone", one, absent, absent)).isZero();
        assertThat(compare(rules, named, "--alone", absent, one, one)).isEqualTo(3);
        assertThat(compare(rules, named, "--alone", one, directory.resolve("unmounted/3d/absent"), one))
                .isEqualTo(3);
    }
}
