package dev.baton.engine.xml;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class XmlDocumentTest {
    private static XmlNode parse(String inside) {
        return XmlDocument.parse("job.xml", "<root>" + inside + "</root>").root();
    }

    @Test
    void aQuotedValueMayHoldAShift() {
        XmlNode launch = parse("<launch global=\"$(1<<20 >> 2)\"/>").children().get(0);
        assertThat(launch.children()).map(XmlNode::text).containsExactly("$(1<<20 >> 2)");
    }

    @Test
    void aQuoteThatIsLeftOpenDoesNotSwallowTheNextTag() {
        assertThat(parse("<a b=\"1/><c d=\"2\"/>").children())
                .map(XmlNode::name)
                .containsExactly("c");
    }
}
