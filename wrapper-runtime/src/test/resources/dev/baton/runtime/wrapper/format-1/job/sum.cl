kernel void sum(global long *x, long step) { x[0] += step; }
