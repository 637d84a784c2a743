package dev.baton.engine.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sizer before simulated cards. A timing reaches it one batch late, as in a job. */
class BatchSizerTest {
    private static final long MILLIS = 1_000_000;

    private long longest;

    /** A card that runs this many work items at once, each taking this long. */
    private static LongUnaryOperator card(long atOnce, long itemNanos) {
        return items -> 10_000 + (items + atOnce - 1) / atOnce * itemNanos;
    }

    /** Returns the size that it ends at. */
    private long run(BatchSizer sizer, LongUnaryOperator card, double fillPerItem) {
        long queued = sizer.size();
        for (int batch = 0; batch < 200; batch++) {
            long done = queued;
            queued = sizer.size();
            longest = Math.max(longest, card.applyAsLong(done));
            sizer.measured(done, card.applyAsLong(done), fillPerItem * done);
        }
        return sizer.size();
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "2, 20000", "768, 1000", "270336, 100000", "270336, 2000000", "10000, 500"})
    void aCardIsKeptFullWithShortSlices(long atOnce, long itemNanos) {
        LongUnaryOperator card = card(atOnce, itemNanos);
        long size = run(new BatchSizer(1, 1 << 30), card, 0);
        assertThat((double) size / atOnce * itemNanos / card.applyAsLong(size)).isGreaterThan(0.96);
        assertThat(card.applyAsLong(size)).isBetween(10 * MILLIS, 100 * MILLIS);
        assertThat(longest).isLessThan(200 * MILLIS);
    }

    @ParameterizedTest
    @ValueSource(longs = {30, 150, 600})
    void slowWorkItemsStillFillALargeCard(long millis) {
        long size = run(new BatchSizer(1, 1 << 30), card(65_536, millis * MILLIS), 0);
        assertThat(size).isEqualTo(65_536);
        assertThat(longest).isLessThan(2 * millis * MILLIS + MILLIS);
    }

    @Test
    void slicesFollowTheCostOfTheWork() {
        BatchSizer sizer = new BatchSizer(1, 1 << 30);
        for (long itemNanos : new long[] {10, 300, 10, 40}) {
            assertThat(itemNanos * run(sizer, card(1, itemNanos), 0)).isBetween(10 * MILLIS, 55 * MILLIS);
        }
    }

    @Test
    void oneSlowLaunchOfEachSizeDoesNotKeepSlicesSmall() {
        Set<Long> compiled = new HashSet<>();
        BatchSizer sizer = new BatchSizer(1, 1 << 30);
        for (int batch = 0; batch < 16; batch++) {
            sizer.measured(sizer.size(), sizer.size() + (compiled.add(sizer.size()) ? 300 * MILLIS : 0), 0);
        }
        assertThat(sizer.size()).isGreaterThan(10 * MILLIS);
    }

    @Test
    void sizesAreMultiplesAndShortSlicesAreGathered() {
        BatchSizer sizer = new BatchSizer(30, 1000);
        assertThat(sizer.mostPerSlice()).isEqualTo(990);
        assertThat(run(sizer, card(1, 10), 0)).isEqualTo(990 << 11);
        assertThat(run(new BatchSizer(30, 1 << 30), card(1, 10), 0)).isEqualTo(30 << 16);
    }

    @Test
    void aBatchLeavesRoomForItsHitsAndCannotWrapTheirCount() {
        assertThat(run(new BatchSizer(1, 1 << 30), card(1, 1), 1e-4)).isBetween(1250L, 2500L);
        assertThat(run(new BatchSizer(1, 1 << 20), card(1L << 40, 1), 0)).isEqualTo(1 << 30);
    }
}
