package dev.baton.wrapper.jobxml;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultNamesTest {
    /** Reads a job whose elements, one to a line, are {@code kernel IN>OUT...}, {@code zip NAME} or {@code TAG NAME}. */
    private static void parse(String outline) {
        StringBuilder job = new StringBuilder("<job_desc>");
        for (String element : outline.split("; ", -1)) {
            String[] words = element.split(" ", -1);
            StringBuilder buffers = new StringBuilder();
            for (int i = 1; i < words.length && words[0].equals("kernel"); i++) {
                String[] files = words[i].split(">", -1);
                buffers.append("<buffer name='b%d' type='int' count='1' input='%s' output='%s'/>"
                        .formatted(i, files[0], files[1]));
            }
            job.append('\n')
                    .append(
                            switch (words[0]) {
                                case "kernel" ->
                                    "<kernel_task><source>k.cl</source><steps>0</steps>" + buffers + "</kernel_task>";
                                case "zip" -> "<zip_output><zipfilename>" + words[1] + "</zipfilename></zip_output>";
                                case "daemon" ->
                                    "<task><application>p</application><daemon/><stdout_filename>" + words[1]
                                            + "</stdout_filename></task>";
                                default ->
                                    "<task><application>p</application><%s_filename>%s</%1$s_filename></task>"
                                            .formatted(words[0], words[1]);
                            });
        }
        JobReader.parse(job + "</job_desc>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kernel >x >x                     | line 2: x is both the output of the buffer b2 and the output of the buffer b1 on line 2
            kernel x>x x>./x                 | ./x is both
            kernel >a/../x; kernel y>z; kernel >x | line 4: x is both the output of the buffer b1 and the output of the buffer b1 on line 2
            kernel >x; zip ./x               | and the output zip
            stdout x; zip x                  | the standard output of p and the output zip
            stdout x; kernel >x              | and the standard output of p on line 2
            kernel >x; stdin x; stderr x     | the standard error of p and the output of the buffer
            daemon x; kernel x>x             | the standard output of p and the output of the buffer
            kernel >x; fraction_done x       | the progress file of p
            """)
    void twoResultsUnderOneNameAreRefused(String outline, String message) {
        assertThatThrownBy(() -> parse(outline))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kernel x>x",
                "kernel x>y y>x",
                "kernel >x; kernel ./x>x",
                "kernel >x; kernel x>y; kernel >x",
                "kernel >x; stdin y; kernel >x",
                "stdout x; kernel x>x",
                "stdout x; stdout x; stderr x",
                "kernel >x >a/x >../x"
            })
    void aNameMayBeUsedAgainOnceItCouldHaveBeenRead(String outline) {
        assertThatNoException().isThrownBy(() -> parse(outline));
    }
}
