package dev.baton.wrapper.kernel;

import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.List;

/**
 * Reads an array whose first index varies fastest, and hands it on in C order, where the last does.
 *
 * <p>It works in tiles that are long in both directions. So a tile is read in long runs and handed on in long runs, the
 * memory that it needs is bounded, and each element is read once.
 */
final class FortranOrder {
    /** Takes a run of elements in C order. */
    @FunctionalInterface
    interface Sink {
        void take(long index, ByteBuffer elements) throws IOException;
    }

    private final long[] shape;
    private final int width;
    private final long[] tile;

    /**
     * Plans the tiles.
     *
     * @param width the bytes in an element
     * @param tileElements the most that one tile may have
     */
    FortranOrder(List<Long> dimensions, int width, int tileElements) {
        this.width = width;
        shape = dimensions.stream().mapToLong(Long::longValue).toArray();
        tile = new long[shape.length];
        Arrays.fill(tile, 1);
        // A run is cheaper to read than to send to a device, so the reading side gets the smaller share.
        grow(false, Math.max(1, (long) Math.sqrt(tileElements) / 4));
        grow(true, tileElements);
    }

    /** Lengthens the tile's axes, from the first or from the last, for as long as it stays within that many elements. */
    private void grow(boolean fromLast, long elements) {
        for (int i = 0; i < shape.length; i++) {
            int axis = fromLast ? shape.length - 1 - i : i;
            long others = product(tile) / tile[axis];
            tile[axis] = Math.max(tile[axis], Math.min(shape[axis], elements / others));
        }
    }

    /** Reads the whole array, which begins at this place in the file. */
    void read(FileChannel file, long start, Sink sink) throws IOException {
        byte[] from = new byte[(int) product(tile) * width];
        byte[] to = new byte[from.length];
        long[] corner = new long[shape.length];
        do {
            long[] extent = new long[shape.length];
            for (int axis = 0; axis < shape.length; axis++) {
                extent[axis] = Math.min(tile[axis], shape[axis] - corner[axis]);
            }
            forEachRun(
                    reversed(shape),
                    reversed(corner),
                    reversed(extent),
                    (index, at, length) -> Durable.read(
                            file,
                            start + index * width,
                            ByteBuffer.wrap(from, at * width, length * width).slice()));
            transpose(from, to, extent);
            forEachRun(
                    shape,
                    corner,
                    extent,
                    (index, at, length) -> sink.take(
                            index,
                            ByteBuffer.wrap(to, at * width, length * width).slice()));
        } while (advance(corner, tile, shape, shape.length));
    }

    /** A stretch of a tile that is unbroken in the whole array too. */
    @FunctionalInterface
    private interface Run {
        void at(long indexInArray, int indexInTile, int length) throws IOException;
    }

    /** Visits a tile's runs, in an array whose last index varies fastest. */
    private static void forEachRun(long[] shape, long[] corner, long[] extent, Run run) throws IOException {
        int outer = shape.length - 1;
        long length = extent[outer];
        while (outer > 0 && extent[outer] == shape[outer]) {
            length *= extent[--outer];
        }
        long[] place = new long[shape.length];
        long[] ones = new long[shape.length];
        Arrays.fill(ones, 1);
        int done = 0;
        do {
            long index = 0;
            for (int axis = 0; axis < shape.length; axis++) {
                index = index * shape[axis] + corner[axis] + place[axis];
            }
            run.at(index, done, (int) length);
            done += (int) length;
        } while (advance(place, ones, extent, outer));
    }

    private void transpose(byte[] from, byte[] to, long[] extent) {
        int[] stride = new int[extent.length];
        for (int axis = 0, bytes = width; axis < extent.length; bytes *= (int) extent[axis++]) {
            stride[axis] = bytes;
        }
        copy(from, 0, to, 0, extent, stride, 0);
    }

    /** Copies the elements below one place on the earlier axes, and returns where the next go. */
    private int copy(byte[] from, int source, byte[] to, int target, long[] extent, int[] stride, int axis) {
        int next = target;
        for (int i = 0, at = source; i < extent[axis]; i++, at += stride[axis]) {
            if (axis + 1 < extent.length) {
                next = copy(from, at, to, next, extent, stride, axis + 1);
            } else {
                for (int b = 0; b < width; b++) {
                    to[next++] = from[at + b];
                }
            }
        }
        return next;
    }

    /** Counts the first axes of a place on, as an odometer does. Returns false once it has gone all the way round. */
    private static boolean advance(long[] place, long[] step, long[] end, int axes) {
        for (int axis = axes - 1; axis >= 0; axis--) {
            place[axis] += step[axis];
            if (place[axis] < end[axis]) {
                return true;
            }
            place[axis] = 0;
        }
        return false;
    }

    private static long product(long[] sizes) {
        long product = 1;
        for (long size : sizes) {
            product *= size;
        }
        return product;
    }

    private static long[] reversed(long[] values) {
        long[] reversed = new long[values.length];
        for (int i = 0; i < values.length; i++) {
            reversed[values.length - 1 - i] = values[i];
        }
        return reversed;
    }
}
