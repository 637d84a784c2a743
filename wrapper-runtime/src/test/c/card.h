// What the two test drivers share: the faults that a test has switched on, and the timing of a pretended card.
//
// A fault is on while a file of its name is in the folder $CARD_FAULTS:
//   hang       queued work never ends
//   freeze     driver calls never return
//   lost       the card is gone
//   crash      a kernel has faulted, and the card is well
//   full       memory cannot be allocated
//   full-late  memory is refused only when it is first used
//   busy       no context can be made
// Each launch keeps the card busy for $CARD_KERNEL_MICROS.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CARD_MEMORY (256L << 20)

static long busy_until, most_queued, spun, launches;

static long setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? atol(text) : fallback;
}

static int fault(const char *name) {
    const char *folder = getenv("CARD_FAULTS");
    char path[4096];
    return folder && snprintf(path, sizeof path, "%s/%s", folder, name) > 0 && access(path, F_OK) == 0;
}

// Whether the card has gone. A frozen driver does not even say that.
static int lost(void) {
    while (fault("freeze")) usleep(10000);
    return fault("lost");
}

static long micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000L + now.tv_nsec / 1000;
}

static void queue_kernel(void) {
    long now = micros();
    busy_until = (busy_until > now ? busy_until : now) + setting("CARD_KERNEL_MICROS", 0);
    most_queued = busy_until - now > most_queued ? busy_until - now : most_queued;
    launches++;
}

static int reached(long time) { return micros() >= time && !fault("hang"); }

// A blocking call burns a core for as long as it waits.
static void spin_until(long time) {
    long began = micros();
    while (!reached(time)) spun += micros() - began + 1, began = micros();
}

static void report_release(void) {
    fprintf(stderr, "card: released after %ld launches; spun for %ld us; at most %ld ms queued\n", launches, spun,
            most_queued / 1000);
}
