package dev.baton.engine.xml;

/** Writes text into XML so that it stays text. */
public final class XmlText {
    private XmlText() {}

    public static String escape(Object text) {
        return text.toString().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    /** An element that holds this text, on a line of its own. */
    public static String element(String tag, Object text) {
        return "<" + tag + ">" + escape(text) + "</" + tag + ">\n";
    }
}
