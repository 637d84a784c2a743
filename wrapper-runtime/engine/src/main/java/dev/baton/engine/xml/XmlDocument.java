package dev.baton.engine.xml;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.xml.XmlFactory;
import com.fasterxml.jackson.dataformat.xml.deser.FromXmlParser;
import dev.baton.BatonException;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamReader;

/**
 * A file that has been repaired and parsed.
 *
 * @param strays the tags that had no partner
 * @param rest what follows the root element
 */
public record XmlDocument(XmlNode root, List<Stray> strays, String rest) {
    /** The most bytes that a file may have. */
    public static final int MAX_BYTES = 16 << 20;

    /** A start or end tag with no partner. */
    public record Stray(String name, int line, String problem) {}

    /** Parses text. Errors name the file and the line. */
    public static XmlDocument parse(String file, String text) {
        XmlRepair repair = new XmlRepair(file, text.replace("\r\n", "\n").replace('\r', '\n'));
        String xml = repair.repair();
        try (FromXmlParser parser = (FromXmlParser) Factory.XML.createParser(new StringReader(xml))) {
            XMLStreamReader reader = parser.getStaxReader();
            String name = reader.getLocalName();
            parser.nextToken();
            return new XmlDocument(node(parser, name, 1, false), repair.strays, repair.rest());
        } catch (IOException e) {
            // Jackson's full message can quote the text, which may hold the account key.
            if (e instanceof JacksonException known && known.getLocation() != null) {
                throw error(
                        file,
                        known.getLocation().getLineNr(),
                        known.getOriginalMessage().lines().findFirst().orElse(""));
            }
            throw new BatonException(file + " is not XML that can be read", e);
        }
    }

    /** Refuses a file that is far larger than any real one, before it is read. */
    public static void checkSize(String name, Path file) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new BatonException(name + " is larger than the limit of " + Text.size(MAX_BYTES));
        }
    }

    public static BatonException error(String file, int line, String cause) {
        return new BatonException(file + ", line " + line + ": " + cause);
    }

    private static XmlNode node(FromXmlParser parser, String name, int line, boolean attribute) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            String text = parser.currentToken() == JsonToken.VALUE_STRING ? parser.getText() : "";
            return new XmlNode(name, line, text.trim(), text.isEmpty(), attribute, List.of());
        }
        StringBuilder text = new StringBuilder();
        List<XmlNode> children = new ArrayList<>();
        XMLStreamReader reader = parser.getStaxReader();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String field = parser.currentName();
            int fieldLine = reader.getLocation().getLineNumber();
            // Jackson shows attributes as fields too. During them, its reader is still on the parent's start tag.
            boolean isAttribute = reader.isStartElement()
                    && reader.getAttributeValue(null, field) != null
                    && reader.getLocalName().equals(name);
            parser.nextToken();
            if (field.isEmpty()) {
                text.append(parser.getText());
            } else {
                children.add(node(parser, field, fieldLine, isAttribute));
            }
        }
        return new XmlNode(name, line, text.toString().trim(), text.length() == 0, false, List.copyOf(children));
    }

    private static final class Factory {
        static final XmlFactory XML = create();

        /** Names Woodstox, so that the class path is not searched and another parser on it changes nothing. */
        private static XmlFactory create() {
            try {
                XMLInputFactory input = create("com.ctc.wstx.stax.WstxInputFactory", XMLInputFactory.class);
                input.setProperty(XMLInputFactory.SUPPORT_DTD, false);
                input.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
                return new XmlFactory(input, create("com.ctc.wstx.stax.WstxOutputFactory", XMLOutputFactory.class));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("Woodstox is not on the class path", e);
            }
        }

        /** The name must be whole in the class file, or packaging would leave its class out. */
        private static <T> T create(String name, Class<T> type) throws ReflectiveOperationException {
            return Class.forName(name).asSubclass(type).getConstructor().newInstance();
        }
    }
}
