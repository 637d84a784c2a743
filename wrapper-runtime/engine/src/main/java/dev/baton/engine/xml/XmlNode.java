package dev.baton.engine.xml;

import java.util.List;

/**
 * An element or an attribute.
 *
 * @param text its own text, trimmed
 * @param selfClosed whether it was written as {@code <name/>}
 * @param children its attributes, then its elements
 */
public record XmlNode(
        String name, int line, String text, boolean selfClosed, boolean attribute, List<XmlNode> children) {}
