package dev.baton.tool.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
    private static final String AGREE = "agree";
    private static final String CLOSE = "relative='1e-3'";

    @TempDir
    Path directory;

    private Rules rules(String outputs) throws IOException {
        Files.writeString(directory.resolve(Rules.FILE), "<compare>\n" + outputs + "</compare>");
        return Rules.in(directory);
    }

    private String compare(Rules rules, String name, byte[] first, byte[] second) throws IOException {
        return Comparison.difference(
                        rules,
                        name,
                        Files.write(directory.resolve("first"), first),
                        Files.write(directory.resolve("second"), second))
                .orElse(AGREE);
    }

    private String compare(String name, String rule, byte[] first, byte[] second) throws IOException {
        return compare(rules("<output name='" + name + "' " + rule + "/>"), name, first, second);
    }

    private String lines(String first, String second) throws IOException {
        return compare("hits", "as='lines'", text(first), text(second));
    }

    private static byte[] text(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static byte[] floats(float... values) {
        ByteBuffer buffer = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        buffer.asFloatBuffer().put(values);
        return buffer.array();
    }

    private static byte[] npy(String type, String shape, byte[] elements) {
        String fields = "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
        return text("\u0093NUMPY\1\0" + (char) fields.length() + "\0" + fields + new String(elements, ISO_8859_1));
    }

    private static byte[] zip(long time, Map<String, byte[]> entries) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : entries.entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTime(time);
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void theDefaultIsExactAndNamesTheByte() throws IOException {
        byte[] one = new byte[2 * Contents.BLOCK];
        byte[] other = one.clone();
        assertThat(compare(Rules.EXACT, "out", one, other)).isEqualTo(AGREE);
        assertThat(compare(Rules.EXACT, "out", one, Arrays.copyOf(one, Contents.BLOCK)))
                .isEqualTo("the second is short: it ends after 65536 bytes");
        other[70_000] = -1;
        assertThat(compare(Rules.EXACT, "out", one, other)).isEqualTo("byte 70000 is 0x00 and 0xff");
        assertThat(compare("a", "type='float'", floats(0f), floats(-0f))).contains("0.0 and -0.0");
        assertThat(compare("a", "type='float'", floats(1f), floats(Math.nextUp(1f))))
                .contains("1.0 and 1.0000001");
    }

    @Test
    void aToleranceHoldsBothWaysAndTheFirstElementBeyondItIsNamed() throws IOException {
        byte[] one = npy("<f4", "(2, 3)", floats(1, 2, 0, 1000, 5, 6));
        byte[] near = npy("<f4", "(2, 3)", floats(1, 2.001f, -0f, 1000.9f, 5, 6));
        byte[] far = npy("<f4", "(2, 3)", floats(1, 2, 0, 1002, 5, 9));
        assertThat(compare("a.npy", CLOSE, one, near)).isEqualTo(AGREE);
        assertThat(compare("a.npy", CLOSE, near, one)).isEqualTo(AGREE);
        assertThat(compare("a.npy", CLOSE, one, far))
                .isEqualTo("element [1, 0] is 1000.0 and 1002.0; 2 of 6 numbers differ, by up to 3.0");
        assertThat(compare("a.npy", "absolute='3'", one, far)).isEqualTo(AGREE);

        float[] many = new float[50_000];
        byte[] zeros = floats(many);
        many[49_999] = 1e-9f;
        assertThat(compare("raw", "type='float' " + CLOSE, zeros, floats(many))).startsWith("element [49999] is");
    }

    @Test
    void nanAgreesWithNothingAndInfinityOnlyWithItself() throws IOException {
        byte[] nan = npy("<f4", "(1,)", floats(Float.NaN));
        byte[] infinite = npy("<f4", "(1,)", floats(Float.POSITIVE_INFINITY));
        byte[] large = npy("<f4", "(1,)", floats(Float.MAX_VALUE));
        for (String rule : List.of("", CLOSE)) {
            assertThat(compare("a.npy", rule, nan, nan)).contains("NaN and NaN");
            assertThat(compare("a.npy", rule, large, nan)).contains("and NaN");
            assertThat(compare("a.npy", rule, infinite, large)).contains("Infinity and");
            assertThat(compare("a.npy", rule, infinite, infinite)).isEqualTo(AGREE);
        }
        assertThat(compare("a.npy", "as='bytes'", nan, nan)).isEqualTo(AGREE);
    }

    @Test
    void aWrongShapeTypeOrLengthDisagreesEvenInBoth() throws IOException {
        byte[] whole = npy("<f4", "(2, 2)", floats(1, 2, 3, 4));
        byte[] cut = npy("<f4", "(2, 2)", floats(1, 2, 3));
        for (String rule : List.of("", CLOSE)) {
            assertThat(compare("a.npy", rule, whole, npy("<f4", "(4,)", floats(1, 2, 3, 4))))
                    .isEqualTo("the shapes are (2, 2) and (4,)");
            assertThat(compare("a.npy", rule, whole, npy("<i4", "(2, 2)", floats(1, 2, 3, 4))))
                    .startsWith("the types");
            assertThat(compare("a.npy", rule, cut, whole)).startsWith("the first is short");
            assertThat(compare("a.npy", rule, cut, cut)).startsWith("both are short");
            assertThat(compare("a.npy", rule, whole, Arrays.copyOf(whole, whole.length + 1)))
                    .startsWith("the second goes on");
            assertThat(compare("a.npy", rule, new byte[0], new byte[0])).contains("not in NumPy's format");
        }
        assertThat(compare("raw", "type='double'", floats(1), floats(1))).startsWith("both are short");
    }

    @Test
    void eachKindOfNumberIsRead() throws IOException {
        byte[] bigEndian = ByteBuffer.allocate(8).putDouble(1.0001).array();
        byte[] littleEndian = ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putDouble(1)
                .array();
        assertThat(compare("a.npy", CLOSE, npy(">f8", "()", bigEndian), npy("<f8", "()", littleEndian)))
                .isEqualTo(AGREE);
        assertThat(compare("a", "type='half'", new byte[] {0, (byte) 0xbe}, new byte[] {1, 0}))
                .startsWith("element [0] is -1.5 and 5.9604645E-8");
        assertThat(compare("a.npy", CLOSE, npy("<c8", "(1,)", floats(1, 2)), npy("<c8", "(1,)", floats(1, 3))))
                .startsWith("the imaginary part of element [0]");
        byte[] minusTwo = npy("<i2", "(1,)", new byte[] {-2, -1});
        assertThat(compare("a.npy", "absolute='9'", minusTwo, npy("<i2", "(1,)", new byte[] {3, 0})))
                .startsWith("element [0] is -2 and 3");
        byte[] words = npy("|S2", "(1,)", text("ab"));
        assertThat(compare("a.npy", "", words, words)).isEqualTo(AGREE);
    }

    @Test
    void damageAnywhereInAFileGivesAVerdict() throws IOException {
        Random random = new Random(1);
        byte[] array = npy("<f4", "(2, 2)", floats(1, 2, 3, 4));
        for (Map.Entry<String, byte[]> good :
                Map.of("a.npy", array, "a.zip", zip(0, Map.of("a.npy", array))).entrySet()) {
            for (int at = 0; at < good.getValue().length; at++) {
                byte[] bad = good.getValue().clone();
                bad[at] ^= (byte) (1 + random.nextInt(255));
                assertThat(compare(Rules.EXACT, good.getKey(), bad, bad)).isNotEmpty();
                assertThat(compare(Rules.EXACT, good.getKey(), good.getValue(), Arrays.copyOf(bad, at)))
                        .isNotEqualTo(AGREE);
            }
        }
    }

    @Test
    void linesAgreeInAnyOrderWithAnyLineEnding() throws IOException {
        assertThat(lines("a\nb\n\n", "\r\nb\r\na")).isEqualTo(AGREE);
        assertThat(lines("a\nb\n", "b\n"))
                .isEqualTo("line 1 of the first, \"a\", is not in the other; they have 2 and 1 lines");
        assertThat(lines("a\n", "a\na\n")).contains("is there 2 times, against 1");
        assertThat(lines("", "\33[0m")).contains("\"?[0m\"");
        assertThat(lines("a1\nb2\n", "a2\nb1\n")).contains("is not in the other");
        String wide = "x".repeat(3 * Contents.BLOCK);
        assertThat(lines(wide + "1", wide + "2"))
                .contains("is not in the other")
                .hasSizeLessThan(200);

        List<String> seeds = new ArrayList<>(
                new Random(2).longs(20_000).mapToObj(Long::toString).toList());
        String ordered = String.join("\n", seeds);
        Collections.shuffle(seeds, new Random(3));
        assertThat(lines(ordered, String.join("\r\n", seeds))).isEqualTo(AGREE);
        seeds.add(777, "42");
        assertThat(lines(ordered, String.join("\n", seeds))).startsWith("line 778 of the second, \"42\"");
    }

    @Test
    void aZipIsComparedByItsEntries() throws IOException {
        Rules rules = rules("<output name='out.zip/*.bin' type='float' " + CLOSE + "/>"
                + "<output name='out.zip/log' as='ignored'/>");
        rules.requireOutputs(List.of("out.zip"));
        byte[] one = zip(0, Map.of("a.bin", floats(1), "b", text("x"), "log", text("noon")));
        assertThat(compare(rules, "out.zip", one, zip(1L << 40, Map.of("a.bin", floats(1.0001f), "b", text("x")))))
                .isEqualTo(AGREE);
        assertThat(compare(rules, "out.zip", one, zip(0, Map.of("a.bin", floats(1), "b", text("y")))))
                .startsWith("in the entry \"b\", byte 0");
        assertThat(compare(rules, "out.zip", zip(0, Map.of("b", text("x"))), one))
                .isEqualTo("only the second has the entry \"a.bin\"");
    }

    @Test
    void whatCannotBeComparedIsNoVerdict() throws IOException {
        Path file = Files.write(directory.resolve("a"), floats(1));
        for (String name : List.of("a", "a.npy", "a.zip")) {
            assertThatThrownBy(() -> Comparison.difference(Rules.EXACT, name, file, directory.resolve("absent")))
                    .isInstanceOf(NoSuchFileException.class);
            assertThatThrownBy(() -> Comparison.difference(Rules.EXACT, name, directory, file))
                    .hasMessageContaining("not a regular file");
        }
        assertThatThrownBy(() -> compare("a", CLOSE, floats(1), floats(1))).hasMessageContaining("needs a type");
    }

    @Test
    void aFaultyRuleIsRefusedWithItsLine() throws IOException {
        Map.of(
                        "<output name='a' relativ='1'/>", "not relativ",
                        "<output name='a' relative='0,1'/>", "is not a number",
                        "<output name='a' relative='NaN'/>", "below 1",
                        "<output name='a' absolute='-1'/>", "at least 0",
                        "<output name='a' as='lines' absolute='1'/>", "only an array",
                        "<output name='a' as='set'/>", "is not values",
                        "<output name='a' type='int'/>", "is not half",
                        "<output as='lines'/>", "needs a name",
                        "<output name='*'/><output name='a'/>", "already covers a",
                        "<output name='b' as='lines'/>", "not among the outputs")
                .forEach((rule, cause) -> assertThatThrownBy(() -> rules(rule).requireOutputs(List.of("a")))
                        .hasMessageContainingAll("line 2", cause));
        Files.writeString(directory.resolve(Rules.FILE), "<compare><output name='é' as='lines'/></compare>", UTF_16);
        assertThat(Rules.in(directory).of("é").mode()).isEqualTo(Rule.Mode.LINES);
    }
}
