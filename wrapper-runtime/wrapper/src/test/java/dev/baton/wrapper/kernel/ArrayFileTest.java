package dev.baton.wrapper.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.NumberType;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArrayFileTest {
    private static final Buffer SIX =
            new Buffer(3, "b", NumberType.FLOAT, Optional.empty(), List.of(), "in.npy", "out.npy", false);

    @TempDir
    Path directory;

    /** A file with this header, and then the numbers from 0 to 5. */
    private ArrayFile check(int version, String header) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(1000).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put("\u0093NUMPY".getBytes(ISO_8859_1)).putShort((short) version).putShort((short) header.length());
        bytes.position(version == 1 ? 10 : 12).put(header.getBytes(ISO_8859_1));
        bytes.order(header.contains(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(new float[] {0, 1, 2, 3, 4, 5});
        return ArrayFile.check(
                SIX,
                Files.write(directory.resolve("in.npy"), Arrays.copyOf(bytes.array(), bytes.position() + 24)),
                OptionalLong.of(6));
    }

    private static String load(ArrayFile file) {
        float[] device = new float[6];
        file.readInto((DeviceArray<?>) Proxy.newProxyInstance(
                DeviceArray.class.getClassLoader(), new Class<?>[] {DeviceArray.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("write")) {
                        float[] part = (float[]) arguments[1];
                        System.arraycopy(part, 0, device, (int) (long) arguments[0], part.length);
                    } else if (method.getName().equals("readFrom")) {
                        ElementType.FLOAT.decode(
                                ByteBuffer.wrap(((InputStream) arguments[0]).readNBytes(24)), device, 0);
                    }
                    return ElementType.FLOAT;
                }));
        StringBuilder digits = new StringBuilder();
        for (float value : device) {
            digits.append((int) value);
        }
        return digits.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1 | {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }      | 012345 | '<f4', 'fortran_order': False, 'shape': (2, 3), }
            1 | {'descr': '<f4', 'fortran_order': True, 'shape': (2, 3), }       | 024135 | '<f4', 'fortran_order': False, 'shape': (2, 3), }
            2 | {"shape" : ( 3L,1L , 2L ),"fortran_order"  :True,"descr":"=f4"}  | 031425 | '<f4', 'fortran_order': False, 'shape': (3, 1, 2), }
            3 | {'descr': '>f4', 'fortran_order': False, 'shape': (6,), }        | 012345 | '<f4', 'fortran_order': False, 'shape': (6,), }
            1 | {'descr': '>f4', 'fortran_order':True, 'shape': (2, 3), }        | 024135 | '<f4', 'fortran_order': False, 'shape': (2, 3), }
            1 | {'descr': '>c8', 'fortran_order': True, 'shape': (1, 3), }       | 012345 | '<c8', 'fortran_order': False, 'shape': (1, 3), }
            """)
    void anArrayLoadsInCOrderAndItsOutputKeepsTheShape(int version, String header, String loaded, String written)
            throws IOException {
        ArrayFile file = check(version, header);
        assertThat(load(file)).isEqualTo(loaded);
        assertThat(new String(ArrayFile.header(SIX, file.shape(), Optional.of(file)), ISO_8859_1))
                .isEqualTo("\u0093NUMPY\1\0v\0%-117s\n".formatted("{'descr': " + written));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            4 | {'descr': '<f4', 'fortran_order': False, 'shape': (6,), }            | version 4
            1 | {'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (6,), }   | does not hold plain numbers
            1 | {'descr': '<i4', 'fortran_order': False, 'shape': (6,), }            | holds NumPy's <i4, but float needs <f4
            1 | {'descr': '<f4', 'fortran_order': 1, 'shape': (6,), }                | no fortran_order
            1 | {'descr': '<f4', 'fortran_order': False, 'shape': (-6,), }           | a shape that NumPy would not load
            1 | {'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }          | the shape (2, 2), which makes 4 of float, but the count is 6
            """)
    void aHeaderThatDoesNotFitIsNamed(int version, String header, String cause) {
        assertThatThrownBy(() -> check(version, header))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void everyElementArrivesOnceWhateverTheShapeAndTheTiles() throws IOException {
        ByteBuffer counting = ByteBuffer.allocate(4 * 7 * 7 * 7 * 7);
        for (int i = 0; counting.hasRemaining(); i++) {
            counting.putInt(i);
        }
        Random random = new Random(1);
        try (FileChannel file = FileChannel.open(Files.write(directory.resolve("counting"), counting.array()))) {
            for (int trial = 0; trial < 300; trial++) {
                List<Long> shape =
                        random.longs(2 + random.nextInt(3), 1, 8).boxed().toList();
                int count = (int) (long) shape.stream().reduce(1L, Math::multiplyExact);
                List<Integer> places = new ArrayList<>();
                new FortranOrder(shape, 4, 1 + random.nextInt(600)).read(file, 0, (index, run) -> {
                    for (long place = index; run.hasRemaining(); place++) {
                        long inFile = 0;
                        long rest = place;
                        for (int axis = shape.size() - 1; axis >= 0; rest /= shape.get(axis--)) {
                            inFile = inFile * shape.get(axis) + rest % shape.get(axis);
                        }
                        if (run.getInt() == inFile && rest == 0) {
                            places.add((int) place);
                        }
                    }
                });
                assertThat(places).as("shape " + shape).hasSize(count).doesNotHaveDuplicates();
            }
        }
    }
}
