/* A Windows task for the tests. Its first argument says what it does. Files that the test makes tell it when to go on. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static wchar_t *named(const wchar_t *name, const wchar_t *ending) {
    wchar_t *out = calloc(MAX_PATH, sizeof *out);
    swprintf(out, MAX_PATH, L"%ls.%ls", name, ending);
    return out;
}

static void put(const wchar_t *path, const wchar_t *mode, const char *format, double value) {
    FILE *file = _wfopen(path, mode);
    if (!file || fprintf(file, format, value) < 0 || fclose(file)) exit(98);
}

static void say(const wchar_t *label, const wchar_t *text) {
    static char bytes[1 << 17];
    WideCharToMultiByte(CP_UTF8, 0, text ? text : L"(unset)", -1, bytes, sizeof bytes, NULL, NULL);
    printf("%ls=%s\n", label, bytes);
}

/* NAME.beat grows for as long as this runs, until there is a NAME.go. */
static void wait_for_go(const wchar_t *name) {
    wchar_t *beat = named(name, L"beat"), *go = named(name, L"go");
    for (; GetFileAttributesW(go) == INVALID_FILE_ATTRIBUTES; Sleep(20)) put(beat, L"ab", ".", 0);
}

static void start_child(const wchar_t *name) {
    wchar_t self[MAX_PATH], line[MAX_PATH];
    STARTUPINFOW startup = {sizeof startup};
    PROCESS_INFORMATION child;
    GetModuleFileNameW(NULL, self, MAX_PATH);
    swprintf(line, MAX_PATH, L"task wait %ls", name);
    if (!CreateProcessW(self, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) exit(97);
}

/* Sums 1 to 100. Halfway it saves, and waits with a child beside it. */
static void sum(const wchar_t *name) {
    int total = 0, next = 1;
    FILE *saved = _wfopen(named(name, L"saved"), L"r");
    if (saved && fscanf(saved, "%d", &total) == 1) next = 51;
    put(named(name, L"starts"), L"ab", "%g ", next);
    for (; next <= 50; next++) total += next;
    if (saved) fclose(saved);
    else put(named(name, L"saved"), L"wb", "%g", total);
    put(L"progress", L"wb", "%g\n", 0.5);
    start_child(named(name, L"child"));
    wait_for_go(name);
    for (; next <= 100; next++) total += next;
    printf("%ls %d\n", name, total);
}

/* Writes to its checkpoint twice through one handle that it shares with nobody and never closes. */
static void keep_open(void) {
    DWORD written;
    HANDLE file = CreateFileW(L"state", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    for (const wchar_t *const *name = (const wchar_t *const[]){L"first", L"second", NULL}; *name; name++) {
        SetFilePointer(file, 0, NULL, FILE_BEGIN);
        WriteFile(file, *name, 8, &written, NULL);
        wait_for_go(*name);
    }
}

static void describe(int count, wchar_t **words) {
    wchar_t directory[MAX_PATH];
    char input[64] = "";
    for (int i = 2; i < count; i++) say(L"argument", words[i]);
    say(L"line", GetCommandLineW());
    GetCurrentDirectoryW(MAX_PATH, directory);
    say(L"directory", directory);
    for (wchar_t *entry = GetEnvironmentStringsW(); *entry; entry += wcslen(entry) + 1) say(L"variable", entry);
    scanf("%63s", input);
    printf("input=%s\npriority=%#lx\nwindow=%d\n", input, GetPriorityClass(GetCurrentProcess()), IsWindowVisible(GetConsoleWindow()));
}

int wmain(int count, wchar_t **words) {
    const wchar_t *what = words[1];
    if (!wcscmp(what, L"sum")) sum(words[2]);
    else if (!wcscmp(what, L"describe")) describe(count, words);
    else if (!wcscmp(what, L"keep-open")) keep_open();
    else if (!wcscmp(what, L"launch")) start_child(words[2]);
    else if (!wcscmp(what, L"exit")) return wcstoul(words[2], NULL, 0);
    else if (!wcscmp(what, L"crash")) *(volatile int *)0 = 0;
    else if (!wcscmp(what, L"wait") || !wcscmp(what, L"hold")) {
        /* To hold a file is to open it as a virus scanner does, so that it can be neither renamed nor replaced. */
        if (*what == 'h' && CreateFileW(words[3], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE)
            return 96;
        wait_for_go(words[2]);
        put(named(words[2], L"done"), L"wb", "done", 0);
    } else return 95;
    return 0;
}
