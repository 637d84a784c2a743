package dev.baton.wrapper.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class CommandLineTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings().withChars("ab é\t\n\\'\"$()=").ofMaxLength(12);
    }

    @Provide
    Arbitrary<List<String>> arguments() {
        return texts().filter(text -> !text.contains("'") || !text.contains("\""))
                .list()
                .ofMaxSize(8);
    }

    @Property(seed = "1")
    void quotedArgumentsComeBackAsTheyWere(@ForAll("arguments") List<String> arguments) {
        String line = arguments.stream()
                .map(text -> text.contains("'") ? '"' + text + '"' : "'" + text + "'")
                .collect(Collectors.joining(" \t"));
        assertThat(CommandLine.split(line)).isEqualTo(arguments);
    }

    @Property(seed = "1")
    void onlySpacesAndQuotesAreEverDropped(@ForAll("texts") String line) {
        assertThat(String.join("", CommandLine.split(line)).replaceAll("[\\s'\"]", ""))
                .isEqualTo(line.replaceAll("[\\s'\"]", ""));
    }

    @Property(seed = "1")
    void aMacrosValueIsOneArgumentAndIsNeverExpandedAgain(@ForAll("texts") String text) {
        String value = text + "$NTHREADS";
        Macros macros = new Macros(Map.of("$PROJECT_DIR", value, "$NTHREADS", "2"));
        assertThat(CommandLine.split("-d$PROJECT_DIR/x $NTHREADS $OTHER").stream()
                        .map(macros::expand))
                .containsExactly("-d" + value + "/x", "2", "$OTHER");
    }

    @Test
    void quotesCountOnlyAtTheStartAndThereAreNoEscapes() {
        assertThat(CommandLine.split("--a=\"b c\" 'd'e f\\ g \"open end"))
                .containsExactly("--a=\"b", "c\"", "d", "e", "f\\", "g", "open end");
    }
}
