package dev.baton.engine.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Source;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlatSourceTest {
    private static FlatSource flatten(String text, String options, Map<String, String> files) {
        return FlatSource.of(
                new Source("kernels/main.cl", text, options, "", name -> Optional.ofNullable(files.get(name))));
    }

    @Test
    void includesAreWrittenInAndEveryLineKeepsItsNumber() {
        FlatSource flat = flatten(
                "\uFEFFone\r\n # include \"lib/a.h\" // why\rthree",
                "",
                Map.of("lib/a.h", "#include \"../b.h\"\na", "b.h", "\uFEFFb"));
        assertThat(flat.complete()).isTrue();
        assertThat(flat.text()).isEqualTo("""
                #line 1 "main.cl"
                one
                #line 1 "lib/a.h"
                #line 1 "b.h"
                b
                #line 2 "lib/a.h"
                a
                #line 3 "main.cl"
                three
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Ilib", "-DX -I lib", "-DX\n\t-I  lib\n"})
    void theOptionsNameMoreFolders(String options) {
        assertThat(flatten("#include <a.h>", options, Map.of("lib/a.h", "found"))
                        .text())
                .contains("found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#include \"absent.h\"", "#include NAME", "#include \"a.h"})
    void anIncludeThatIsLeftToTheCompilerKeepsTheProgramOutOfTheCache(String text) {
        FlatSource flat = flatten(text, "", Map.of("a.h", "found"));
        assertThat(flat.text()).contains(text);
        assertThat(flat.complete()).isFalse();
    }

    @Test
    void commentsAreToldFromCode() {
        Map<String, String> files = Map.of("a.h", "found");
        assertThat(flatten("/*\n#include \"a.h\"\n*/\n// #include \"a.h\"", "", files))
                .matches(flat -> flat.complete() && !flat.text().contains("found"));
        assertThat(flatten("// /*\nprintf(\"\\\"/*\", '\"');\n#include \"a.h\"", "", files)
                        .text())
                .contains("found");
        assertThat(flatten("/*\n*/ #include \"a.h\" /* why\n#include \"absent.h\" */", "", files)
                        .text())
                .isEqualTo("""
                #line 1 "main.cl"
                /*
                */
                #line 1 "a.h"
                found
                #line 2 "main.cl"
                /*
                #include "absent.h" */
                """);
    }

    @Test
    void onlyARealPragmaOnceBecomesAGuard() {
        Map<String, String> files =
                Map.of("once.h", "#  pragma  once\n#include \"once.h\"", "twice.h", "// no #pragma once");
        assertThat(flatten("#include \"once.h\"", "", files).text())
                .containsOnlyOnce("#ifndef")
                .doesNotContain("pragma");
        assertThat(flatten("#include \"twice.h\"", "", files).text()).doesNotContain("#ifndef");
    }

    @Test
    void endlessIncludesAreRefused() {
        Source endless = new Source("a", "#include \"b\"", "", "", name -> Optional.of("#include \"x" + name + "\""));
        assertThatThrownBy(() -> FlatSource.of(endless)).hasMessageContaining("includes too much");
    }

    @Test
    void ptxIsLeftAlone() {
        assertThat(FlatSource.of(Source.of("k.ptx", "\uFEFF.version 8.0")).text())
                .isEqualTo(".version 8.0");
    }
}
