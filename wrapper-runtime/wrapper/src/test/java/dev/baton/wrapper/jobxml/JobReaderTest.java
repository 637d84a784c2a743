package dev.baton.wrapper.jobxml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class JobReaderTest {
    private static final String JOB = """
            <job_desc>
              <task>
                <application>outil-é</application>
                <command_line>-a "b c"
                  && d < e</command_line>
                <setenv>A=1</setenv>
                <weight>2.5</weight>
                <append_cmdline_args/>
              </task>
              <kernel_task>
                <source>k.cl</source>
                <buffer name="x" type="int" count="4"/>
                <steps>3</steps>
                <launch kernel="k" global="2 2" args="x 0.5f $STEP"/>
              </kernel_task>
              <unzip_input><zipfilename>in.zip</zipfilename></unzip_input>
            </job_desc>
            """;

    private static ProcessSpec task(String tags) {
        return JobReader.parse("<job_desc><task><application>a</application>" + tags + "</task></job_desc>")
                .processes()
                .get(0);
    }

    static Stream<Object[]> savings() {
        return Stream.of(
                new Object[] {"UTF-8", "\uFEFF", "\n"},
                new Object[] {"UTF-8", "", "\r\n"},
                new Object[] {"UTF-8", "", "\r"},
                new Object[] {"UTF-8", "\uFEFF<?xml version=\"1.0\" encoding=\"utf-8\"?>", "\r\n"},
                new Object[] {"UTF-8", " <?xml version=\"1.0\"?><!DOCTYPE job_desc><!-- <task> -- -->", "\n"},
                new Object[] {"UTF-16LE", "\uFEFF", "\r\n"},
                new Object[] {"UTF-16BE", "\uFEFF", "\n"},
                new Object[] {"UTF-16LE", "\uFEFF<?xml version=\"1.0\" encoding=\"UTF-16\"?>", "\r\n"},
                new Object[] {"windows-1252", "<?xml version='1.0' encoding='windows-1252'?>", "\r\n"});
    }

    @ParameterizedTest
    @MethodSource("savings")
    void theJobIsTheSameHoweverAnEditorSavesIt(String charset, String start, String newline, @TempDir Path directory)
            throws IOException {
        Path file = Files.writeString(
                directory.resolve("job.xml"), start + JOB.strip().replace("\n", newline), Charset.forName(charset));
        assertThat(JobReader.read(file)).isEqualTo(JobReader.parse(JOB));
    }

    @ParameterizedTest
    @CsvSource({
        "windows-1252, UTF-8, line 3: <application> has bytes that are not UTF-8",
        "UTF-16, UTF-8, not in the encoding that it declares",
        "UTF-8, UTF-16, not in the encoding that it declares"
    })
    void aWrongEncodingIsRefusedAndNotGuessed(String saved, String declared, String message, @TempDir Path directory)
            throws IOException {
        String text = "<?xml version=\"1.0\" encoding=\"" + declared + "\"?>" + JOB;
        Path file = Files.writeString(directory.resolve("job.xml"), text, Charset.forName(saved));
        assertThatThrownBy(() -> JobReader.read(file)).hasMessageContaining(message);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "é", "𝄞", " ", "\n", "&", "< ", ">", "\"", "'", "]]>", "&x;", "&#;", "--", "$PWD")
                .list()
                .ofMaxSize(10)
                .map(parts -> "[" + String.join("", parts) + "]");
    }

    @Property(seed = "1", tries = 300)
    void textIsTheSameBareOrEscaped(@ForAll("texts") String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace("é", "&#233;");
        assertThat(task("<command_line>" + text + "</command_line>").commandLine())
                .isEqualTo(text);
        assertThat(task("<command_line>" + escaped + "</command_line>").commandLine())
                .isEqualTo(text);
    }

    @Property(seed = "1")
    void aFileThatIsCutShortIsRefused(@ForAll @IntRange(max = 999) int place) {
        String text = JOB.substring(0, place % JOB.strip().length());
        assertThatThrownBy(() -> JobReader.parse(text))
                .isInstanceOf(BatonException.class)
                .hasMessageMatching("job.xml, line \\d+: .+");
    }

    @Property(seed = "1", tries = 4000)
    void aSlipOfTheHandNeverLosesATaskSilently(
            @ForAll @IntRange(max = 999) int place,
            @ForAll @IntRange(max = 3) int deleted,
            @ForAll @IntRange(max = 9) int typed) {
        int at = place % (JOB.length() - deleted);
        String text = JOB.substring(0, at)
                + List.of("", "<", ">", "/", "&", "\"", " ", "x", "\0", ":").get(typed)
                + JOB.substring(at + deleted);
        try {
            JobSpec job = JobReader.parse(text);
            assertThat(job.tasks()).as(text).hasSize(2);
            assertThat(job.unzip().size() + job.warnings().size()).as(text).isPositive();
        } catch (BatonException e) {
            assertThat(e).hasMessageMatching("(?s)job.xml, line \\d+: .+");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    job_desc>       | vbox_job>        | line 1: it must start with <job_desc>, not <vbox_job>
                    application>    | aplication>      | line 2: <task> has no application: is aplication on line 3 misspelt?
                    </weight>       | ''               | line 7: <weight> is never closed
                    kernel_task>    | kerneltask>      | is not known in <job_desc>
                    -a              | boinc_resolve(a  | line 4: boinc_resolve( has no closing bracket
                    >3<             | >20.000<         | line 13: steps must be a whole number
                    "int"           | "integer"        | line 12: the type "integer"
                    0.5f            | y                | line 14: the argument "y" is not a buffer
                    count=          | cuont=           | line 12: <buffer> has no count
                    """)
    void anErrorNamesTheLineAndTheCause(String right, String wrong, String message) {
        assertThatThrownBy(() -> JobReader.parse(JOB.replace(right, wrong)))
                .hasMessageStartingWith("job.xml, ")
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    weight>                | wieght>                 | 7  | <wieght> is not known in <task>: did you mean weight?
                    2.5                    | 2,5                     | 7  | <weight> is ignored
                    A=1                    | A                       | 6  | <setenv> is ignored
                    <append_cmdline_args/> | <daemon>true</daemon>   | 8  | <daemon> is off
                    </job_desc>            | </job_desc><task>       | 17 | do not run
                    """)
    void whatIsIgnoredGetsAWarning(String right, String wrong, int line, String message) {
        JobSpec job = JobReader.parse(JOB.replace(right, wrong));
        assertThat(job.tasks()).hasSize(2);
        assertThat(job.warnings())
                .singleElement()
                .matches(warning -> warning.line() == line && warning.text().contains(message));
    }

    @Property(seed = "1", tries = 300)
    void literalsKeepTheirTypeAndValue(
            @ForAll int small, @ForAll long large, @ForAll float single, @ForAll double real) {
        assertThat(Literal.parse("" + small)).contains(small);
        assertThat(Literal.parse(Integer.toUnsignedString(small) + "u")).contains(small);
        assertThat(Literal.parse("0x" + Long.toHexString(large) + "UL")).contains(large);
        assertThat(Literal.parse(large + "L")).contains(large);
        assertThat(Literal.parse(single + "f")).contains(single);
        assertThat(Literal.parse("" + real)).contains(real);
    }

    @Property(seed = "1", tries = 300)
    void milestonesRiseToOneWhateverTheWeights(@ForAll("weights") List<String> weights) {
        String tasks = weights.stream()
                .map("<task><application>a</application><weight>%s</weight></task>"::formatted)
                .collect(Collectors.joining());
        assertThat(JobReader.parse("<job_desc>" + tasks + "</job_desc>").milestones())
                .isSorted()
                .startsWith(0)
                .endsWith(1);
    }

    @Provide
    Arbitrary<List<String>> weights() {
        return Arbitraries.of("0", "1", "", "-1", "1e308", "1e-320", "NaN", "Infinity")
                .list()
                .ofMinSize(1)
                .ofMaxSize(5);
    }
}
