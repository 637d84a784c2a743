/* Stands in for a GPU program whose restart file only fits the device that wrote it. It takes a random walk on the CPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { FRAMES = 100, STEPS = 40000 };

static void check(int failed, const char *what) {
    if (!failed) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

int main(int argc, char **argv) {
    check(argc != 3 || strcmp(argv[1], "--device") || argv[2][0] == '$', "no device was given");
    int device = atoi(argv[2]), saved_on, frame = 0, position = 0;
    unsigned seed = 1;
    FILE *file = fopen("restart.chk", "r");
    if (file) {
        check(fscanf(file, "%d %d %d %u", &saved_on, &frame, &position, &seed) != 4, "the restart file is damaged");
        check(saved_on != device, "cannot use a restart file on a different device");
        fclose(file);
    }
    for (; frame < FRAMES; Sleep(50)) {
        for (int step = 0; step < STEPS; step++) position += (seed = seed * 1664525 + 1013904223) >> 31 ? 1 : -1;
        printf("frame %d: %d\n", ++frame, position);
        fflush(stdout);
        check(!(file = fopen("restart.new", "w")) || fprintf(file, "%d %d %d %u\n", device, frame, position, seed) < 0 || fclose(file),
              "cannot save");
        /* Windows refuses to replace a file while anyone, such as a virus scanner, has it open. */
        for (int tries = 0; !MoveFileExA("restart.new", "restart.chk", MOVEFILE_REPLACE_EXISTING); Sleep(50))
            check(++tries > 100, "cannot save");
        check(!(file = fopen("progress", "w")) || fprintf(file, "%g\n", (double) frame / FRAMES) < 0 || fclose(file), "cannot report");
    }
    return 0;
}
