// Sums, minima and maxima for Reductions.java. After a change, make reduce.ptx again with scripts/reduce-ptx.
// It uses integers, and additions of floats, which every device rounds alike. It needs neither doubles nor denormals.
#define CHUNK 1024

// A sum is (out[0] + out[1] / 2^53) * 2^out[2]. Every number is scaled to one exponent, the top, which none
// of the chunk's exceeds.
#define NOT_FINITE LONG_MAX

// Adding 1.5 * 2^23 units rounds a number to whole units, and leaves their count in the low bits. This takes them away.
static uint take(float *rest, float units) {
    float rounded = *rest + units;
    *rest -= rounded - units;
    return as_uint(rounded) - as_uint(units);
}

// Adds a number below 2^20 to sums of units of 1, 2^-21 and 2^-42.
static void add(uint *parts, float rest) {
    parts[0] += take(&rest, 0x1.8p23f);
    parts[1] += take(&rest, 0x1.8p2f);
    parts[2] += take(&rest, 0x1.8p-19f);
}

// A number times 2^(146 - top). From a top of 64 on, a denormal is too small to count.
static float scale(uint bits, int top) { return as_float(bits) * as_float((273 - top) << 23); }

// The same for a lower top, with no arithmetic on a denormal.
static float scale_tiny(uint bits, int top) {
    int exponent = bits >> 23 & 255, mantissa = (bits & 0x7fffff) | (exponent ? 0x800000 : 0);
    return ((int) bits < 0 ? -mantissa : mantissa) * as_float(((exponent ? exponent : 1) - top + 123) << 23);
}

// The bits of the larger magnitude.
static int larger(int magnitude, uint bits) {
    int its = bits & INT_MAX;
    return its > magnitude ? its : magnitude;
}

static void sum_floats(global const uint *bits, int count, global long *out) {
    // The first few numbers suggest the largest exponent, so that one pass over the memory is usually enough.
    int guess = 64 << 23, largest = 0;
    for (int i = 0; i < count && i < 16; i++) guess = larger(guess, bits[i]);
    int top = guess >> 23 < 248 ? (guess >> 23) + 6 : 254;
    uint parts[3] = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        largest = larger(largest, bits[i]);
        add(parts, scale(bits[i], top));
    }
    if (largest >> 23 > top || (largest >> 23 < 64 && largest > 0)) {
        top = largest >> 23 ? largest >> 23 : 1;
        parts[0] = parts[1] = parts[2] = 0;
        for (int i = 0; i < count; i++) add(parts, top < 64 ? scale_tiny(bits[i], top) : scale(bits[i], top));
    }
    out[0] = (int) parts[0] * (1L << 21) + (int) parts[1];
    out[1] = (int) parts[2] * (1L << 32);
    out[2] = top == 255 ? NOT_FINITE : top - 146 - 21;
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
