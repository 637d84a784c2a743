// The kernels of Operations.java.
typedef struct {
    char tag;
    long big;
    float2 point;
    short list[4];
} mixed;

struct named {
    int first, second;
};

// Calls from a function, which must see the global offset too.
static ulong place(uint axis) { return get_global_id(axis); }

kernel void by_value(global long *out, char before, mixed m, int4 v, struct named n, float3 t, global int *absent) {
    out[0] = before, out[1] = m.tag, out[2] = m.big, out[3] = m.point.y, out[4] = m.list[2];
    out[5] = v.x, out[6] = v.w, out[7] = n.second, out[8] = t.z, out[9] = absent == 0;
}

kernel void places(global ulong *out) {
    ulong x = place(0) - get_global_offset(0), y = place(1) - get_global_offset(1);
    out[2 * (y * get_global_size(0) + x)] = place(0);
    out[2 * (y * get_global_size(0) + x) + 1] = place(1);
}

kernel void twice(global const int *in, global int *out, int count, global int *items) {
    if (get_global_id(0) == 0) *items = get_global_size(0);
    if (get_global_id(0) < count) out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

kernel void pairs(global int2 *unused) {}

// Every multiple of the period is a hit of two numbers.
kernel void multiples(ulong period, global ulong *hits, global uint *count, uint room) {
    ulong number = get_global_id(0);
    if (number % period == 0) {
        uint at = atomic_inc(count);
        if (at < room) hits[2 * at] = number % 3, hits[2 * at + 1] = number;
    }
}
