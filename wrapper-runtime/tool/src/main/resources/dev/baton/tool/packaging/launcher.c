/*
 * Starts Baton's JVM inside this process, so that the client's handle on it is a handle on the job.
 * WindowsLauncher writes config.h. In its OPTIONS, @ is the runtime's directory.
 */
#include <windows.h>
#include <setupapi.h>
#include <shellapi.h>
#include <io.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include "config.h"
#include "paths.h"
#include "guard.h"
#ifdef RUNTIME
#include "unpack.h"
#endif

__attribute__((used)) static const char api_version[] = "\nAPI_VERSION_" API_VERSION "\n";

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

static double memory_bound(void) {
    static const char tag[] = "<rsc_memory_bound>";
    char line[4096], *found = NULL;
    FILE *file = fopen("init_data.xml", "r");
    while (file && !found && fgets(line, sizeof line, file)) found = strstr(line, tag);
    if (file) fclose(file);
    double bound = found ? strtod(found + strlen(tag), NULL) : 0;
    return bound >= 1 && bound < 1e18 ? max(bound, LEAST_HEAP) : USUAL_HEAP;
}

/*
 * Windows looks for a library beside this program first, which is in the project's directory. But it never looks for
 * one that is loaded already, so the runtime's own C and C++ libraries come first, by their full names.
 */
static HMODULE load_jvm(void) {
    static const wchar_t *const needed[] = {L"ucrtbase.dll", L"vcruntime140.dll", L"vcruntime140_1.dll", L"msvcp140.dll"};
    wchar_t path[PATH];
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!LoadLibraryExW(join(path, home, L"\\bin\\", needed[i]), NULL, LOAD_WITH_ALTERED_SEARCH_PATH))
            LoadLibraryExW(needed[i], NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    HMODULE jvm = LoadLibraryExW(join(path, home, L"\\bin\\server\\jvm.dll", L""), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!jvm) fprintf(stderr, "baton: cannot load jvm.dll (error %lu)\n", GetLastError());
    LoadLibraryExW(join(path, home, L"\\bin\\java.dll", L""), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    /* A driver that shares this C runtime would end the process with status 3 when it aborts. */
    HMODULE runtime = GetModuleHandleW(L"ucrtbase.dll");
    if (runtime) ((void *(*)(int, void (*)(int)))GetProcAddress(runtime, "signal"))(SIGABRT, on_abort_signal);
    signal(SIGABRT, on_abort_signal);
    return jvm;
}

static JNIEnv *start_jvm(JavaVM **vm) {
    static const char *const given[] = {OPTIONS};
    enum { GIVEN = sizeof given / sizeof *given, MOST_ADDED = 7 };
    set_aside(L"JAVA_TOOL_OPTIONS");
    set_aside(L"_JAVA_OPTIONS");
    HMODULE jvm = load_jvm();
    jint (*create)(JavaVM **, JNIEnv **, void *) = jvm ? (void *)GetProcAddress(jvm, "JNI_CreateJavaVM") : NULL;

    JavaVMOption options[GIVEN + MOST_ADDED] = {
        {"abort", on_jvm_abort}, {"exit", on_jvm_exit}, {"vfprintf", on_message}, {"-XX:-CreateCoredumpOnCrash"}};
    int count = 4;
    char heap[64];
    if (in_slot) options[count++].optionString = "-XX:ErrorFile=" CRASH_REPORT;
    if (in_slot && HEAP_FOLLOWS_BOUND) {
        /* Unlike -Xmx, these give way to an app's own -Xms. */
        snprintf(heap, sizeof heap, "-XX:ErgoHeapSizeLimit=%.0f", memory_bound());
        options[count++].optionString = heap;
        options[count++].optionString = "-XX:MaxRAMPercentage=100";
    }
    for (int i = 0; i < GIVEN; i++) options[count++].optionString = with_home(given[i]);
    JavaVMInitArgs settings = {JNI_VERSION_10, count, options, JNI_FALSE};
    JNIEnv *env;
    if (!create || create(vm, &env, &settings)) cannot_start("its JVM cannot be started");
    return env;
}

/* The client on Windows leaves this to the app. */
static void open_log(void) {
    HANDLE log = CreateFileW(L"stderr.txt", FILE_APPEND_DATA, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL);
    if (log == INVALID_HANDLE_VALUE) return;
    _dup2(_open_osfhandle((intptr_t)log, 0), 2);
    SetStdHandle(STD_ERROR_HANDLE, log);
}

static void call_main(JNIEnv *env) {
    int count;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    jobjectArray arguments = (*env)->NewObjectArray(env, count - 1, (*env)->FindClass(env, "java/lang/String"), NULL);
    for (int i = 1; i < count; i++)
        (*env)->SetObjectArrayElement(env, arguments, i - 1, (*env)->NewString(env, words[i], wcslen(words[i])));
    jclass type = (*env)->FindClass(env, MAIN_CLASS);
    jmethodID method = type ? (*env)->GetStaticMethodID(env, type, "main", "([Ljava/lang/String;)V") : NULL;
    if (method) (*env)->CallStaticVoidMethod(env, type, method, arguments);
}

int main(void) {
    /* Nobody is there to close a dialog about a crash or a missing library. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(on_exception);
    GetModuleFileNameW(NULL, here, PATH);
    *wcsrchr(here, L'\\') = 0;
    in_slot = FOR_CLIENT && exists(L"init_data.xml");
    if (in_slot) open_log();
    setvbuf(stderr, NULL, _IONBF, 0);
    int suspect = in_slot && begin_start();
#ifdef RUNTIME
    join(home, here, L"\\", RUNTIME);
    for_each(here, L"baton-runtime_*", remove_if_unused);
    if ((suspect || !untouched()) && !unpack(suspect))
        cannot_start("it cannot be unpacked: free some disk space, or reset the project");
#else
    *wcsrchr(join(home, here, L"", L""), L'\\') = 0;
#endif
    JavaVM *vm;
    JNIEnv *env = start_jvm(&vm);
    call_main(env);
    int failed = (*env)->ExceptionCheck(env);
    (*env)->ExceptionDescribe(env);
    (*vm)->DestroyJavaVM(vm);
    on_jvm_exit(failed);
    return failed;
}
