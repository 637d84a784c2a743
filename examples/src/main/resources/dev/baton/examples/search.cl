// Finds the seeds for which SplitMix64's first number starts with this many zero bits.
kernel void search(ulong from, int zeros, global ulong *seeds, global uint *count, uint room) {
    ulong seed = from + get_global_id(0);
    ulong z = seed + 0x9e3779b97f4a7c15ul;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ z >> 27) * 0x94d049bb133111ebul;
    if ((z ^ z >> 31) >> (64 - zeros) == 0) {
        uint place = atomic_inc(count);
        if (place < room) seeds[place] = seed;
    }
}
