// Each work item strikes one prime's multiples from the segment, and remembers where to go on.
kernel void strike(global const long *primes, global long *next, global char *struck, long first, int size) {
    size_t i = get_global_id(0);
    long multiple = next[i];
    for (; multiple < first + size; multiple += primes[i]) {
        // A miscomputed state must reach the check, and not write outside the array.
        if (multiple >= first) {
            struck[multiple - first] = 1;
        }
    }
    next[i] = multiple;
}
