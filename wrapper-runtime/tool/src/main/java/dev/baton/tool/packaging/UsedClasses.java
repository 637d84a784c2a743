package dev.baton.tool.packaging;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what Baton can reach of the libraries that only it uses. Most of their classes never run. */
final class UsedClasses {
    private static final List<String> PRIVATE_LIBRARIES = List.of(
            "org/apache/commons/",
            "dev/baton/engine/xml/jackson/",
            "dev/baton/engine/xml/stax2/",
            "dev/baton/engine/xml/woodstox/");

    /** In a class constant, a descriptor or a string. */
    private static final Pattern CLASS_NAME = Pattern.compile("(org.apache|dev.baton.engine.xml)[\\w$./]+");

    private UsedClasses() {}

    /** The names of the files to leave out: classes that no other names, and the resources of packages with no class left. */
    static Set<String> unusedAmong(Map<String, byte[]> files) throws IOException {
        Set<String> unused = new HashSet<>();
        Deque<byte[]> reached = new ArrayDeque<>();
        files.forEach((name, contents) -> {
            if (PRIVATE_LIBRARIES.stream().anyMatch(name::startsWith)) {
                unused.add(name);
            } else if (name.endsWith(".class")) {
                reached.add(contents);
            }
        });
        Set<String> used = new HashSet<>();
        while (!reached.isEmpty()) {
            for (String text : texts(reached.remove())) {
                for (Matcher found = CLASS_NAME.matcher(text); found.find(); ) {
                    String name = found.group().replace('.', '/') + ".class";
                    if (unused.remove(name)) {
                        used.add(name);
                        reached.add(Objects.requireNonNull(files.get(name)));
                    }
                }
            }
        }
        Set<String> packages = Jars.packages(used);
        unused.removeIf(name -> !name.endsWith(".class") && packages.contains(name.replaceFirst("/[^/]*$", "")));
        return unused;
    }

    /** The texts in a class file's constant pool. The tags are those of section 4.4 of the JVM's specification. */
    private static List<String> texts(byte[] classFile) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile));
        in.skipNBytes(8);
        List<String> texts = new ArrayList<>();
        for (int left = in.readUnsignedShort() - 1; left > 0; left--) {
            int tag = in.readUnsignedByte();
            switch (tag) {
                case 1 -> texts.add(in.readUTF());
                case 7, 8, 16, 19, 20 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                case 3, 4, 9, 10, 11, 12, 17, 18 -> in.skipNBytes(4);
                case 5, 6 -> {
                    // A long or a double counts as two entries.
                    in.skipNBytes(8);
                    left--;
                }
                default -> throw new IOException("a class file has a constant of the unknown kind " + tag);
            }
        }
        return texts;
    }
}
