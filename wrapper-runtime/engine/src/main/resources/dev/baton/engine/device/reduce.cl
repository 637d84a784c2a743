// Sums, minima and maxima for Reductions.java. After a change, make reduce.ptx again with scripts/reduce-ptx.
// Floating-point numbers are handled as their bits, so it does not matter whether a device has doubles or denormals.
#define CHUNK 1024

// A sum is (out[0] + out[1] / 2^53) * 2^out[2]. Every number is scaled to the exponent of the chunk's largest.
#define NOT_FINITE LONG_MAX

static void sum_floats(global const uint *bits, int count, global long *out) {
    uint largest = 0;
    for (int i = 0; i < count; i++) {
        uint size = bits[i] & INT_MAX;
        largest = size > largest ? size : largest;
    }
    uint top = largest >> 23 ? largest >> 23 : 1;
    long sum = 0;
    for (int i = 0; i < count; i++) {
        uint exponent = bits[i] >> 23 & 255, below = top - (exponent ? exponent : 1);
        ulong mantissa = (bits[i] & 0x7fffff) | (exponent ? 0x800000 : 0);
        // 24 bits, 29 more for precision, and 10 for the count.
        long scaled = mantissa << 29 >> (below < 63 ? below : 63);
        sum += (int) bits[i] < 0 ? -scaled : scaled;
    }
    out[0] = sum;
    out[2] = top == 255 ? NOT_FINITE : (long) top - 127 - 23 - 29;
}

static void sum_doubles(global const ulong *bits, int count, global long *out) {
    uint largest = 1;
    for (int i = 0; i < count; i++) {
        uint exponent = bits[i] >> 52 & 2047;
        largest = exponent > largest ? exponent : largest;
    }
    long high = 0, low = 0;
    for (int i = 0; i < count; i++) {
        ulong exponent = bits[i] >> 52 & 2047, below = largest - (exponent ? exponent : 1);
        ulong mantissa = (bits[i] & 0xfffffffffffffL) | (exponent ? 1L << 52 : 0);
        long kept = below < 53 ? mantissa >> below : 0;
        long rest = below < 53 ? mantissa << (53 - below) & 0x1fffffffffffffL : below < 106 ? mantissa >> (below - 53) : 0;
        high += (long) bits[i] < 0 ? -kept : kept;
        low += (long) bits[i] < 0 ? -rest : rest;
    }
    out[0] = high;
    out[1] = low;
    out[2] = largest == 2047 ? NOT_FINITE : (long) largest - 1023 - 52;
}

// FLIP is what a negative number's bits are flipped with, so that floating-point numbers compare as integers.
#define EXTREMES(T, FLIP) { \
    global const T *values = (global const T *) data + start; \
    T least = values[0] < 0 ? values[0] ^ FLIP : values[0], greatest = least; \
    for (int i = 1; i < length; i++) { \
        T ordered = values[i] < 0 ? values[i] ^ FLIP : values[i]; \
        least = ordered < least ? ordered : least; \
        greatest = ordered > greatest ? ordered : greatest; \
    } \
    out[0] = least, out[1] = greatest; \
}

#define SUM(T) { \
    ulong total = 0; \
    for (int i = 0; i < length; i++) total += ((global const T *) data)[start + i]; \
    out[0] = total; \
}

kernel void reduce(global const uchar *data, ulong first, ulong count, int type, int sum, global long *results) {
    ulong before = get_global_id(0) * CHUNK, start = first + before;
    if (before >= count) return;
    int length = count - before < CHUNK ? count - before : CHUNK;
    global long *out = results + 3 * get_global_id(0);
    switch (2 * type + sum) {
    case 0: EXTREMES(char, 0) break;
    case 1: SUM(char) break;
    case 2: EXTREMES(short, 0) break;
    case 3: SUM(short) break;
    case 4: EXTREMES(int, 0) break;
    case 5: SUM(int) break;
    case 6: EXTREMES(long, 0) break;
    case 7: SUM(long) break;
    case 8: EXTREMES(int, INT_MAX) break;
    case 9: sum_floats((global const uint *) data + start, length, out); break;
    case 10: EXTREMES(long, LONG_MAX) break;
    default: sum_doubles((global const ulong *) data + start, length, out);
    }
}
