/*
 * A client on Windows takes any status but 0 for a failure. So whatever ends the JVM without Baton's say comes through
 * here, and postpones the job.
 */
static int in_slot;

/* Baton removes the file STARTING. It holds how many starts in a row failed before that, and when the first did. */
static int failures;
static long long first_failure;

static void end_process(int status) {
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), status);
}

static int is_starting(void) { return exists(L"" STARTING); }

static void write_failures(void) {
    FILE *file = fopen(STARTING, "w");
    if (!file) return;
    fprintf(file, "%d %lld\n", failures, first_failure);
    fclose(file);
}

/* Returns whether the last start gave a reason to doubt the runtime. */
static int begin_start(void) {
    int suspect = is_starting() || exists(L"" CRASH_REPORT);
    FILE *file = fopen(STARTING, "r");
    if (file) {
        if (fscanf(file, "%d %lld", &failures, &first_failure) != 2 || failures < 0) failures = first_failure = 0;
        fclose(file);
    }
    write_failures();
    return suspect;
}

static void postpone(int earlier_failures, const char *reason) {
    static const int delays[] = {DELAYS};
    int last = sizeof delays / sizeof *delays - 1;
    FILE *file = fopen("boinc_temporary_exit", "w");
    int written = file && fprintf(file, "%d\n%s\nnotice\n", delays[min(earlier_failures, last)], reason) > 0;
    /* After status 0 alone, as on a full disk, the client starts the job again at once, and only 100 times. */
    if (!file || fclose(file) || !written) Sleep(15000);
    end_process(0);
}

static void cannot_start(const char *cause) {
    char reason[256];
    snprintf(reason, sizeof reason, "The app cannot start: %s", cause);
    fprintf(stderr, "baton: the app cannot start: %s\n", cause);
    if (!in_slot) end_process(BAD_START);
    if (!failures) first_failure = time(NULL);
    if (failures >= MOST_TRIES || (failures >= TRIES && time(NULL) - first_failure >= PATIENCE)) {
        fprintf(stderr, "baton: gave up after %d tries\n", failures);
        end_process(BAD_START);
    }
    /* This start is counted here, so Baton must not count its crash again. */
    DeleteFileW(L"" CRASH_REPORT);
    failures++;
    write_failures();
    postpone(failures - 1, reason);
}

/* The head of the JVM's report names the cause. The rest may hold secrets. */
static void log_crash_report(void) {
    char line[512];
    FILE *file = fopen(CRASH_REPORT, "r");
    for (int count = 0; file && count < 10 && fgets(line, sizeof line, file); count++) fputs(line, stderr);
    if (file) fclose(file);
}

/* At its next start, Baton finds the report and counts the crash. */
static void crashed(const char *cause) {
    if (!in_slot) return;
    FILE *report = exists(L"" CRASH_REPORT) ? NULL : fopen(CRASH_REPORT, "w");
    if (report) {
        fprintf(report, "#  %s\n", cause);
        fclose(report);
    }
    log_crash_report();
    if (is_starting()) cannot_start("its JVM failed");
    postpone(0, "The app crashed");
}

static void on_jvm_abort(void) { crashed("Internal Error"); }

static void on_abort_signal(int unused) { crashed("SIGABRT"); }

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
    char cause[64];
    snprintf(cause, sizeof cause, "EXCEPTION_%lX", exception->ExceptionRecord->ExceptionCode);
    crashed(cause);
    return EXCEPTION_CONTINUE_SEARCH;
}

/* The JVM is about to end the process with this status. */
static void on_jvm_exit(jint status) {
    enum { INTERRUPTED = 130, TERMINATED = 143 };
    if (!in_slot || !status) return;
    /* Until Baton has its handlers, the JVM answers Ctrl-C and a shutdown with these. */
    if (status == INTERRUPTED || status == TERMINATED) end_process(0);
    if (is_starting()) cannot_start("its JVM ended before Baton ran");
    /* An app that owns its main may let a postponement end it as an exception. */
    if (exists(L"boinc_temporary_exit")) end_process(0);
}
