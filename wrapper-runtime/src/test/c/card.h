// What the two test drivers share: the faults that a test has switched on, and the timing of a pretended card.
//
// A fault is on while a file of its name is in the folder $CARD_FAULTS:
//   hang       queued work never ends
//   freeze     driver calls never return
//   lost       the card is gone
//   crash      a kernel has faulted, and the card is well
//   reset      the display was reset, or the computer slept, and the card is well again
//   full       memory cannot be allocated
//   full-late  memory is refused only when it is first used
//   full-vague the same, with the code of a kernel's fault (OpenCL)
//   busy       no context can be made
//   down       the driver does not start
//   no-compiler  every build fails (OpenCL)
//   old        the device has OpenCL 1.1
//   signals    each call takes over the handlers of SIGFPE, SIGSEGV and SIGTERM
// Each launch keeps the card busy for $CARD_KERNEL_MICROS, but the first $CARD_QUICK_LAUNCHES take no time. The
// display's watchdog ends a kernel after $CARD_WATCHDOG_MICROS.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CARD_MEMORY (256L << 20)

#define MOST_LAUNCHES 1000

static long busy_until, most_queued, spun, launches, watchdog_at, ends[MOST_LAUNCHES];

static long setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? atol(text) : fallback;
}

static int fault(const char *name) {
    const char *folder = getenv("CARD_FAULTS");
    char path[4096];
    return folder && snprintf(path, sizeof path, "%s/%s", folder, name) > 0 && access(path, F_OK) == 0;
}

static void taken(int number) { fprintf(stderr, "card: the driver got signal %d\n", number), _exit(98); }

// Whether the card has gone. A frozen driver does not even say that.
static int lost(void) {
    if (fault("signals")) signal(SIGFPE, taken), signal(SIGSEGV, SIG_DFL), signal(SIGTERM, taken);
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
    long takes = launches < setting("CARD_QUICK_LAUNCHES", 0) ? 0 : setting("CARD_KERNEL_MICROS", 0);
    long start = busy_until > now ? busy_until : now, allowed = setting("CARD_WATCHDOG_MICROS", 0);
    if (allowed && takes > allowed && !watchdog_at) watchdog_at = start + allowed;
    busy_until = watchdog_at ?: start + takes;
    most_queued = busy_until - now > most_queued ? busy_until - now : most_queued;
    if (ends[launches % MOST_LAUNCHES] > now) fprintf(stderr, "card: the queue is full, and a launch would block\n"), _exit(99);
    ends[launches++ % MOST_LAUNCHES] = busy_until;
}

static int crashed(void) { return launches > 0 && fault("crash"); }

static int timed_out(void) { return watchdog_at && micros() >= watchdog_at; }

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
