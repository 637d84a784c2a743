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

enum { PATH = 2048 };

__attribute__((used)) static const char api_version[] = "\nAPI_VERSION_" API_VERSION "\n";
static wchar_t home[PATH];

static wchar_t *join(wchar_t *out, const wchar_t *first, const wchar_t *second, const wchar_t *third) {
    _snwprintf(out, PATH - 1, L"%ls%ls%ls", first, second, third);
    out[PATH - 1] = 0;
    return out;
}

static int exists(const wchar_t *path) { return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES; }

static int give_up(const char *cause) {
    fprintf(stderr, "baton: %s (error %lu)\n", cause, GetLastError());
#ifdef RUNTIME
    FILE *file = exists(L"init_data.xml") ? fopen("boinc_temporary_exit", "w") : NULL;
    if (file) return fprintf(file, "60\nThe app cannot start: %s\nnotice\n", cause) < 0 || fclose(file);
#endif
    return 206;
}

#ifdef RUNTIME
static const wchar_t *const files[] = {FILES};
static const DWORD sizes[] = {SIZES};

/* Every file has its size, and none has been written since the stamp, which is made last. */
static int untouched(void) {
    wchar_t path[PATH];
    WIN32_FILE_ATTRIBUTE_DATA stamp, file;
    int good = GetFileAttributesExW(join(path, home, L"\\", L"unpacked"), GetFileExInfoStandard, &stamp);
    for (size_t i = 0; good && i < sizeof sizes / sizeof *sizes; i++)
        good = GetFileAttributesExW(join(path, home, L"\\", files[i]), GetFileExInfoStandard, &file) &&
               file.nFileSizeLow == sizes[i] && CompareFileTime(&file.ftLastWriteTime, &stamp.ftLastWriteTime) <= 0;
    return good;
}

static UINT CALLBACK on_file(void *unused, UINT event, UINT_PTR first, UINT_PTR second) {
    if (event == SPFILENOTIFY_FILEINCABINET) {
        FILE_IN_CABINET_INFO_W *file = (void *)first;
        _snwprintf(file->FullTargetName, MAX_PATH, L"%ls\\%ls", home, file->NameInCabinet);
        for (wchar_t *at = file->FullTargetName + wcslen(home); (at = wcschr(at, L'\\')); *at++ = L'\\') {
            *at = 0;
            CreateDirectoryW(file->FullTargetName, NULL);
        }
        return FILEOP_DOIT;
    }
    if (event == SPFILENOTIFY_FILEEXTRACTED) {
        HANDLE file = CreateFileW(((FILEPATHS_W *)first)->Target, GENERIC_WRITE, 7, NULL, OPEN_EXISTING, 0, NULL);
        FlushFileBuffers(file);
        CloseHandle(file);
    }
    return NO_ERROR;
}

/* Jobs take turns by a lock file. The runtime counts as there only once its stamp is. */
static int unpack(int suspect) {
    wchar_t path[PATH], stamp[PATH];
    HANDLE lock;
    for (int tries = 0; (lock = CreateFileW(join(path, home, L".lock", L""), GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, 0,
                                            NULL)) == INVALID_HANDLE_VALUE; Sleep(100))
        if (GetLastError() != ERROR_SHARING_VIOLATION || ++tries > 3000) return 0;
    /* A runtime that another job has loaded cannot be written to, and evidently works. */
    HANDLE jvm = CreateFileW(join(path, home, L"\\bin\\server\\jvm.dll", L""), GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    CloseHandle(jvm);
    int good = untouched() && (!suspect || jvm == INVALID_HANDLE_VALUE);
    if (!good) {
        fprintf(stderr, "baton: unpacking %ls\n", RUNTIME);
        DeleteFileW(join(stamp, home, L"\\", L"unpacked"));
        if (SetupIterateCabinetW(join(path, home, L".cab", L""), 0, on_file, NULL))
            CloseHandle(CreateFileW(stamp, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
        good = untouched();
    }
    CloseHandle(lock);
    return good;
}
#endif

/* Tasks get the variable back as it was: "=" and its value. */
static void set_aside(const wchar_t *name) {
    static wchar_t value[32768] = L"=";
    wchar_t saved[PATH];
    if (GetEnvironmentVariableW(name, value + 1, 32767)) SetEnvironmentVariableW(join(saved, L"BATON_SAVED_", name, L""), value);
    SetEnvironmentVariableW(name, NULL);
    _wputenv_s(name, L"");
}

static char *with_home(const char *option) {
    char directory[PATH], *out = calloc(strlen(option) + 1, PATH), *end = out;
    WideCharToMultiByte(CP_ACP, 0, home, -1, directory, PATH, NULL, NULL);
    /* Two in a row stand for the character itself. */
    for (; *option; option++)
        if (*option == '@' && option[1] != '@') end += sprintf(end, "%s", directory);
        else *end++ = *(option += *option == '@');
    return out;
}

int main(void) {
    wchar_t here[PATH], path[PATH];
    GetModuleFileNameW(NULL, here, PATH);
    *wcsrchr(here, L'\\') = 0;
#ifdef RUNTIME
    int in_slot = exists(L"init_data.xml"), suspect = exists(L"baton_starting");
    join(home, here, L"\\", RUNTIME);
    /* The client on Windows leaves this to the app. */
    if (in_slot) {
        SetStdHandle(STD_ERROR_HANDLE, CreateFileW(L"stderr.txt", FILE_APPEND_DATA, 7, NULL, OPEN_ALWAYS, 0, NULL));
        _dup2(_open_osfhandle((intptr_t)GetStdHandle(STD_ERROR_HANDLE), 0), 2);
        setvbuf(stderr, NULL, _IONBF, 0);
    }
    if ((suspect || !untouched()) && !unpack(suspect)) return give_up("its runtime cannot be unpacked");
    if (in_slot) CloseHandle(CreateFileW(L"baton_starting", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
#else
    *wcsrchr(join(home, here, L"", L""), L'\\') = 0;
#endif
    set_aside(L"JAVA_TOOL_OPTIONS");
    set_aside(L"_JAVA_OPTIONS");
    /* The JVM needs the C runtime beside it. Tasks would inherit this search path, so it is set back. */
    SetDllDirectoryW(join(path, home, L"\\bin", L""));
    HMODULE jvm = LoadLibraryW(join(path, home, L"\\bin\\server\\jvm.dll", L""));
    LoadLibraryW(join(path, home, L"\\bin\\java.dll", L""));
    LoadLibraryW(join(path, home, L"\\bin\\msvcp140.dll", L""));
    SetDllDirectoryW(NULL);
    jint (*create)(JavaVM **, JNIEnv **, void *) = (void *)GetProcAddress(jvm, "JNI_CreateJavaVM");

    const char *given[] = {OPTIONS};
    JavaVMOption options[sizeof given / sizeof *given];
    JavaVMInitArgs settings = {JNI_VERSION_10, sizeof given / sizeof *given, options, JNI_FALSE};
    for (int i = 0; i < settings.nOptions; i++) options[i].optionString = with_home(given[i]);
    JavaVM *vm;
    JNIEnv *env;
    if (!create || create(&vm, &env, &settings)) return give_up("its JVM cannot be started");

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
    (*vm)->DestroyJavaVM(vm);
    return failed;
}
