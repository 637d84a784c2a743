package dev.baton.tool.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class AppVersionXmlTest {
    @Test
    void theInputTemplateOverridesNoOptionOfCreateWork() {
        assertThat(AppVersionXml.inputTemplate(List.of()))
                .contains("<workunit>")
                .doesNotContain("rsc_");
    }

    @Test
    void theLimitOnFilesFollowsTheLengthOfTheirNames() {
        assertThatCode(() -> AppVersionXml.checkSize(Collections.nCopies(350, "table-of-values.dat")))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> AppVersionXml.checkSize(Collections.nCopies(350, "x".repeat(100))))
                .hasMessageContaining("hold about 251");
    }
}
