// One Jacobi step for the temperature of a square plate, whose top edge is heated and whose other edges are at 0.
typedef struct {
    int side;
    float edge;
} plate;

kernel void relax(plate p, global const float *now, global float *next, global float *change) {
    int x = get_global_id(0), y = get_global_id(1), at = y * p.side + x;
    if (x >= p.side || y >= p.side) return;
    float above = y > 0 ? now[at - p.side] : p.edge, below = y + 1 < p.side ? now[at + p.side] : 0;
    float left = x > 0 ? now[at - 1] : 0, right = x + 1 < p.side ? now[at + 1] : 0;
    next[at] = (above + below + left + right) * 0.25f;
    change[at] = fabs(next[at] - now[at]);
}
