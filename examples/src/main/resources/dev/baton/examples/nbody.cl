// Each body is four floats: x, y, vx, vy. Together they weigh 1.

// Reads only positions and writes only velocities, so work items cannot disturb each other.
kernel void kick(global float *bodies, int count, float dt) {
    size_t i = 4 * get_global_id(0);
    float x = bodies[i], y = bodies[i + 1], ax = 0.0f, ay = 0.0f;
    for (int j = 0; j < count; j++) {
        float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y;
        float squared = dx * dx + dy * dy + 0.01f;
        float pull = 1.0f / (squared * sqrt(squared));
        ax += dx * pull;
        ay += dy * pull;
    }
    bodies[i + 2] += dt * ax / count;
    bodies[i + 3] += dt * ay / count;
}

kernel void drift(global float *bodies, float dt) {
    size_t i = 4 * get_global_id(0);
    bodies[i] += dt * bodies[i + 2];
    bodies[i + 1] += dt * bodies[i + 3];
}
