package dev.baton.engine.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.ElementType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HitRecordsTest {
    private static <A> A sorted(ElementType<A> type, int width, A values, int length) {
        byte[] bytes = new byte[length * type.bytes()];
        type.encode(values, 0, ByteBuffer.wrap(bytes));
        HitRecords records = new HitRecords(type, width);
        for (int at = 0; at < bytes.length; at += width * type.bytes()) {
            records.add(Arrays.copyOfRange(bytes, at, at + width * type.bytes()));
        }
        A result = type.newArray(length);
        type.decode(records.sorted(), result, 0);
        return result;
    }

    @Property(tries = 200, seed = "1")
    void wholeNumbersSortAsUnsignedByEachElementInTurn(@ForAll int[] numbers) {
        List<int[]> pairs = IntStream.range(0, numbers.length / 2)
                .mapToObj(i -> new int[] {numbers[2 * i] % 3, numbers[2 * i + 1]})
                .toList();
        int[] given = pairs.stream().flatMapToInt(IntStream::of).toArray();
        assertThat(sorted(ElementType.INT, 2, given, given.length))
                .isEqualTo(pairs.stream()
                        .sorted(Arrays::compareUnsigned)
                        .flatMapToInt(IntStream::of)
                        .toArray());
    }

    @Property(tries = 200, seed = "1")
    void floatingPointNumbersSortByValue(@ForAll double[] numbers) {
        assertThat(sorted(ElementType.DOUBLE, 1, numbers, numbers.length))
                .isEqualTo(Arrays.stream(numbers).sorted().toArray());
    }
}
