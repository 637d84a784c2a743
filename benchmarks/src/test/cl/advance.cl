// "rounds" sets how long a launch takes. Every host must end with the same cells.
kernel void advance(global uint *cells, int rounds, long step) {
    uint x = cells[get_global_id(0)] + (uint)step + get_global_id(0);
    for (int i = 0; i < rounds; i++) {
        x = (x ^ x >> 15) * 1664525u + 1013904223u;
    }
    cells[get_global_id(0)] = x;
}
