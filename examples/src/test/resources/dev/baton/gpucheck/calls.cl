// For Calls.java and plain.c: one work item that takes a time in proportion to the rounds.
kernel void busy(global uint *cells, int rounds) {
    uint x = cells[0];
    for (int i = 0; i < rounds; i++) x = (x ^ x >> 7) * 2654435761u + 1;
    cells[0] = x;
}
