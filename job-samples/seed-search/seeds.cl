// A seed is a hit if the first ZEROS calls of new java.util.Random(seed).nextInt(16) all give 0.

#define MULTIPLIER 0x5DEECE66DUL

kernel void search(ulong from, uint count, global ulong *found, global uint *counter, uint capacity) {
    ulong seed = from + get_global_id(0);
    ulong state = seed ^ MULTIPLIER;
    uint drawn = 0;
    for (int i = 0; i < ZEROS; i++) {
        state = state * MULTIPLIER + 11;
        // The generator has 48 bits, of which nextInt(16) takes the top four.
        drawn |= (state >> 44) & 15;
    }
    // The launch is rounded up to whole groups, so the last work items may be surplus.
    if (drawn == 0 && get_global_id(0) < count) {
        uint at = atomic_inc(counter);
        if (at < capacity) found[at] = seed;
    }
}
