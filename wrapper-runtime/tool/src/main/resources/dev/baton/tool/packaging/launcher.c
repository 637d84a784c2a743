/*
 * Starts Baton's JVM inside this process, so that the client's handle on it is a handle on the job.
 * config.h gives MAIN_CLASS, OPTIONS (in which @ is the runtime's directory) and API_VERSION, and for a
 * packaged app RUNTIME, FILES and SIZES.
 */
#include <windows.h>
#include <setupapi.h>
#include <shellapi.h>
#include <io.h>
#include <jni.h>
#include <stdio.h>
#include "config.h"

enum { PATH = 2048, SHARE_ALL = 7, BAD_START = 206 };

__attribute__((used)) static const char api_version[] = "\nAPI_VERSION_" API_VERSION "\n";
static wchar_t here[PATH], home[PATH];

static wchar_t *join(wchar_t *out, const wchar_t *first, const wchar_t *second, const wchar_t *third) {
    _snwprintf(out, PATH - 1, L"%ls%ls%ls", first, second, third);
    out[PATH - 1] = 0;
    return out;
}

static int exists(const wchar_t *path) { return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES; }

/* Under a client the job is postponed, since any other status than 0 would lose its work. */
static void give_up(const char *cause) {
    int status = BAD_START;
    fprintf(stderr, "baton: the app cannot start: %s\n", cause);
    FILE *file = exists(L"init_data.xml") ? fopen("boinc_temporary_exit", "w") : NULL;
    if (file) {
        fprintf(file, "60\nThe app cannot start: %s\nnotice\n", cause);
        fclose(file);
        status = 0;
    }
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), status);
}

/* Baton removes this file once it runs. Until then a crash is not the job's fault. */
static void on_abort(void) {
    if (exists(L"baton_starting")) give_up("its JVM failed");
}

static LONG WINAPI on_crash(EXCEPTION_POINTERS *unused) {
    on_abort();
    return EXCEPTION_CONTINUE_SEARCH;
}

#ifdef RUNTIME
static const wchar_t *const files[] = {FILES};
static const DWORD sizes[] = {SIZES};

/* A file gets this time, 1 January 2020, once it is known to be right. Any write takes it away. */
static const FILETIME verified = {0x69050000, 0x01D5C036};

static int untouched(void) {
    wchar_t path[PATH];
    WIN32_FILE_ATTRIBUTE_DATA file;
    int good = 1;
    for (size_t i = 0; good && i < sizeof sizes / sizeof *sizes; i++)
        good = GetFileAttributesExW(join(path, home, L"\\", files[i]), GetFileExInfoStandard, &file) &&
               file.nFileSizeLow == sizes[i] && !CompareFileTime(&file.ftLastWriteTime, &verified);
    return good;
}

/* Both wait a few seconds for a virus scanner, which opens each new file. */
static HANDLE open_patiently(const wchar_t *path, DWORD access) {
    HANDLE file;
    for (int tries = 0; (file = CreateFileW(path, access, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL)) == INVALID_HANDLE_VALUE &&
                        GetLastError() == ERROR_SHARING_VIOLATION && tries < 100; tries++)
        Sleep(50);
    return file;
}

static int move_patiently(const wchar_t *from, const wchar_t *to) {
    for (int tries = 0; tries < 100; tries++, Sleep(50))
        if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING)) return 1;
    return 0;
}

static int same_contents(const wchar_t *first, const wchar_t *second) {
    static char bytes[2][1 << 16];
    HANDLE one = open_patiently(first, GENERIC_READ), other = open_patiently(second, GENERIC_READ);
    DWORD count[2];
    int same;
    do same = ReadFile(one, bytes[0], sizeof *bytes, &count[0], NULL) && ReadFile(other, bytes[1], sizeof *bytes, &count[1], NULL) &&
              count[0] == count[1] && !memcmp(bytes[0], bytes[1], count[0]);
    while (same && count[0]);
    CloseHandle(one);
    CloseHandle(other);
    return same;
}

/* A file that is right already stays, because other jobs may have it loaded. No job sees half a file. */
static int install(const wchar_t *part, wchar_t *target) {
    if (!same_contents(part, target)) {
        for (wchar_t *at = target + wcslen(home); (at = wcschr(at, L'\\')); *at++ = L'\\') {
            *at = 0;
            CreateDirectoryW(target, NULL);
        }
        HANDLE file = open_patiently(part, GENERIC_WRITE);
        int flushed = FlushFileBuffers(file);
        CloseHandle(file);
        SetFileAttributesW(target, FILE_ATTRIBUTE_NORMAL);
        if (!flushed || !move_patiently(part, target)) return 0;
    }
    DeleteFileW(part);
    HANDLE file = open_patiently(target, FILE_WRITE_ATTRIBUTES);
    int marked = SetFileTime(file, NULL, NULL, &verified);
    CloseHandle(file);
    return marked;
}

static UINT CALLBACK on_file(void *failed, UINT event, UINT_PTR first, UINT_PTR second) {
    static wchar_t target[PATH], part[PATH];
    if (event == SPFILENOTIFY_FILEINCABINET) {
        FILE_IN_CABINET_INFO_W *file = (void *)first;
        join(part, join(target, home, L"\\", file->NameInCabinet), L".part", L"");
        /* Its own directory may not be there yet, so it starts at the top. */
        for (wchar_t *at = part + wcslen(home) + 1; (at = wcschr(at, L'\\'));) *at = L'-';
        *(int *)failed |= wcslen(part) >= MAX_PATH;
        lstrcpynW(file->FullTargetName, part, MAX_PATH);
        return *(int *)failed ? FILEOP_ABORT : FILEOP_DOIT;
    }
    if (event == SPFILENOTIFY_FILEEXTRACTED) *(int *)failed |= ((FILEPATHS_W *)first)->Win32Error || !install(part, target);
    return *(int *)failed ? ERROR_WRITE_FAULT : NO_ERROR;
}

/* Calls the action on each entry of the directory that matches. */
static void for_each(const wchar_t *directory, const wchar_t *pattern, void (*action)(const wchar_t *, DWORD)) {
    wchar_t path[PATH];
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(join(path, directory, L"\\", pattern), &entry);
    for (int more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &entry))
        if (wcscmp(entry.cFileName, L".") && wcscmp(entry.cFileName, L".."))
            action(join(path, directory, L"\\", entry.cFileName), entry.dwFileAttributes);
    FindClose(search);
}

static void remove_tree(const wchar_t *path, DWORD attributes) {
    if ((attributes & FILE_ATTRIBUTE_DIRECTORY) && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) for_each(path, L"*", remove_tree);
    if (!RemoveDirectoryW(path)) DeleteFileW(path);
}

/* The client deletes an old version's archive, but knows nothing of what was unpacked from it. */
static void remove_if_orphan(const wchar_t *path, DWORD attributes) {
    wchar_t archive[PATH];
    if ((attributes & FILE_ATTRIBUTE_DIRECTORY) && !exists(join(archive, path, L".cab", L""))) remove_tree(path, attributes);
}

/* Jobs take turns by a lock file, which Windows lets go of when its holder is killed. */
static int unpack(int suspect) {
    wchar_t path[PATH];
    HANDLE lock;
    CreateDirectoryW(home, NULL);
    join(path, home, L"\\lock", L"");
    for (int tries = 0; (lock = CreateFileW(path, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, 0, NULL)) == INVALID_HANDLE_VALUE; Sleep(100))
        if (GetLastError() != ERROR_SHARING_VIOLATION || ++tries > 3000) return 0;
    int failed = 0;
    if (suspect || !untouched()) {
        fprintf(stderr, "baton: unpacking %ls\n", RUNTIME);
        int read = SetupIterateCabinetW(join(path, home, L".cab", L""), 0, on_file, &failed);
        DWORD error = GetLastError();
        failed |= !read || !untouched();
        if (failed) fprintf(stderr, "baton: cannot unpack %ls.cab (error %lu)\n", RUNTIME, error);
        else for_each(here, L"baton-runtime_*", remove_if_orphan);
    }
    CloseHandle(lock);
    return !failed;
}
#endif

/* Tasks get the variable back as it was: "=" and its value. */
static void set_aside(const wchar_t *name) {
    static wchar_t value[32768] = L"=";
    wchar_t saved[PATH];
    if (GetEnvironmentVariableW(name, value + 1, 32767)) SetEnvironmentVariableW(join(saved, L"BATON_SAVED_", name, L""), value);
    SetEnvironmentVariableW(name, NULL);
    /* The JVM reads the copy of its own C runtime, which a system library may have loaded by now. */
    HMODULE runtime = GetModuleHandleW(L"ucrtbase.dll");
    if (runtime) ((int (*)(const wchar_t *, const wchar_t *))GetProcAddress(runtime, "_wputenv_s"))(name, L"");
}

/* The JVM's own standard error is the one that this process started with, and not the log. */
static jint on_message(FILE *unused, const char *format, va_list arguments) { return vfprintf(stderr, format, arguments); }

static char *with_home(const char *option) {
    char directory[PATH], *out = calloc(strlen(option) + 1, PATH), *end = out;
    WideCharToMultiByte(CP_ACP, 0, home, -1, directory, PATH, NULL, NULL);
    /* Two in a row stand for the character itself. */
    for (; *option; option++)
        if (*option == '@' && option[1] != '@') end += sprintf(end, "%s", directory);
        else *end++ = *(option += *option == '@');
    return out;
}

static JNIEnv *start_jvm(JavaVM **vm) {
    wchar_t path[PATH];
    set_aside(L"JAVA_TOOL_OPTIONS");
    set_aside(L"_JAVA_OPTIONS");
    /* The JVM needs the C runtime beside it. Tasks would inherit this search path, so it is set back. */
    SetDllDirectoryW(join(path, home, L"\\bin", L""));
    HMODULE jvm = LoadLibraryW(join(path, home, L"\\bin\\server\\jvm.dll", L""));
    if (!jvm) fprintf(stderr, "baton: cannot load jvm.dll (error %lu)\n", GetLastError());
    LoadLibraryW(join(path, home, L"\\bin\\java.dll", L""));
    LoadLibraryW(join(path, home, L"\\bin\\msvcp140.dll", L""));
    SetDllDirectoryW(NULL);
    jint (*create)(JavaVM **, JNIEnv **, void *) = jvm ? (void *)GetProcAddress(jvm, "JNI_CreateJavaVM") : NULL;

    const char *given[] = {"abort", "vfprintf", "-XX:-CreateCoredumpOnCrash", OPTIONS};
    JavaVMOption options[sizeof given / sizeof *given] = {{NULL, on_abort}, {NULL, on_message}};
    JavaVMInitArgs settings = {JNI_VERSION_10, sizeof given / sizeof *given, options, JNI_FALSE};
    for (int i = 0; i < settings.nOptions; i++) options[i].optionString = with_home(given[i]);
    JNIEnv *env;
    if (!create || create(vm, &env, &settings)) give_up("its JVM cannot be started");
    return env;
}

int main(void) {
    /* Nobody is there to close a dialog about a crash or a missing library. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(on_crash);
    GetModuleFileNameW(NULL, here, PATH);
    *wcsrchr(here, L'\\') = 0;
#ifdef RUNTIME
    int in_slot = exists(L"init_data.xml"), suspect = exists(L"baton_starting");
    join(home, here, L"\\", RUNTIME);
    /* The client on Windows leaves this to the app. */
    HANDLE log = in_slot ? CreateFileW(L"stderr.txt", FILE_APPEND_DATA, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL) : INVALID_HANDLE_VALUE;
    if (log != INVALID_HANDLE_VALUE) {
        _dup2(_open_osfhandle((intptr_t)log, 0), 2);
        SetStdHandle(STD_ERROR_HANDLE, log);
    }
    setvbuf(stderr, NULL, _IONBF, 0);
    if ((suspect || !untouched()) && !unpack(suspect))
        give_up("it cannot be unpacked: free some disk space, or reset the project");
    if (in_slot) CloseHandle(CreateFileW(L"baton_starting", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
#else
    *wcsrchr(join(home, here, L"", L""), L'\\') = 0;
#endif
    JavaVM *vm;
    JNIEnv *env = start_jvm(&vm);
    int count;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    jobjectArray arguments = (*env)->NewObjectArray(env, count - 1, (*env)->FindClass(env, "java/lang/String"), NULL);
    for (int i = 1; i < count; i++)
        (*env)->SetObjectArrayElement(env, arguments, i - 1, (*env)->NewString(env, words[i], wcslen(words[i])));
    jclass type = (*env)->FindClass(env, MAIN_CLASS);
    jmethodID method = type ? (*env)->GetStaticMethodID(env, type, "main", "([Ljava/lang/String;)V") : NULL;
    if (method) (*env)->CallStaticVoidMethod(env, type, method, arguments);
    int failed = (*env)->ExceptionCheck(env);
    (*env)->ExceptionDescribe(env);
    if (failed) on_abort();
    (*vm)->DestroyJavaVM(vm);
    return failed;
}
