package dev.baton.tool.compare;

import dev.baton.engine.xml.XmlNode;
import java.util.List;
import java.util.stream.Stream;

/** Finds elements at any depth, as a server does when it reads its own files. */
public final class XmlSearch {
    private XmlSearch() {}

    public static List<XmlNode> descendants(XmlNode parent, String name) {
        return parent.children().stream()
                .flatMap(child -> child.name().equals(name) ? Stream.of(child) : descendants(child, name).stream())
                .toList();
    }

    /** The text of the first such element; empty if there is none. */
    public static String text(XmlNode parent, String name) {
        return descendants(parent, name).stream().map(XmlNode::text).findFirst().orElse("");
    }
}
