package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Paths as the bytes that Linux knows them by. A {@link Path} holds any bytes, but only its URI shows them all: its
 * text has one replacement character for whatever the locale cannot decode.
 */
final class RawPaths {
    private static final Path ROOT = Path.of("/");

    private RawPaths() {}

    static byte[] bytes(Path path) {
        String text = path.toString();
        if (isAscii(text)) {
            return text.getBytes(US_ASCII);
        }
        String escaped = ROOT.resolve(path).toUri().getRawPath().replace("+", "%2B");
        // The URI of a directory has a slash at its end.
        int end = escaped.length() - (escaped.endsWith("/") ? 1 : 0);
        return URLDecoder.decode(escaped.substring(path.isAbsolute() ? 0 : 1, end), ISO_8859_1)
                .getBytes(ISO_8859_1);
    }

    static Path of(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (isAscii(text)) {
            return Path.of(text);
        }
        Path path = text.startsWith("/") ? ROOT : Path.of("");
        for (String name : text.split("/", -1)) {
            path = isAscii(name) ? path.resolve(name) : path.resolve(component(name.getBytes(ISO_8859_1)));
        }
        return path;
    }

    private static Path component(byte[] name) {
        return Path.of(URI.create("file:///" + HexFormat.of().withPrefix("%").formatHex(name)))
                .getName(0);
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= 0x80) {
                return false;
            }
        }
        return true;
    }
}
