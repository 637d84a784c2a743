// The kernels of Features.java.
typedef struct {
    int amount;
    long turn;
} change;

kernel void touch(global int *cells, change by) { cells[get_global_id(0)] += by.amount; }

// Every hundredth number gives a hit, in no useful order.
kernel void scatter(global ulong *hits, global uint *count) {
    if (get_global_id(0) % 100 == 0) {
        uint at = atomic_inc(count);
        if (at < 65536) hits[at] = get_global_id(0) * 0x9e3779b97f4a7c15ul;
    }
}
