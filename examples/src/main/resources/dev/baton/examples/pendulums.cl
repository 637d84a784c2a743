// Each pendulum is two floats: angle and speed. The precision of native_sin is up to the device.
kernel void swing(global float *pendulums, float dt) {
    size_t i = 2 * get_global_id(0);
    pendulums[i + 1] -= dt * native_sin(pendulums[i]);
    pendulums[i] += dt * pendulums[i + 1];
}
