// Temperatures are whole numbers, so every device gives exactly the same result. The plate's edges wrap round.

kernel void ignite(global int *plate, int radius) {
    int width = get_global_size(0), height = get_global_size(1);
    int x = get_global_id(0), y = get_global_id(1);
    int dx = x - width / 2, dy = y - height / 2;
    plate[y * width + x] = dx * dx + dy * dy < radius * radius ? 1 << 28 : 0;
}

// What leaves one cell enters its neighbour, so the total heat never changes.
kernel void diffuse(global const int *from, global int *to) {
    int width = get_global_size(0), height = get_global_size(1);
    int x = get_global_id(0), y = get_global_id(1);
    int here = from[y * width + x];
    int left = from[y * width + (x == 0 ? width : x) - 1], right = from[y * width + (x + 1 == width ? 0 : x + 1)];
    int above = from[((y == 0 ? height : y) - 1) * width + x], below = from[(y + 1 == height ? 0 : y + 1) * width + x];
    to[y * width + x] = here + (left - here) / 8 + (right - here) / 8 + (above - here) / 8 + (below - here) / 8;
}
