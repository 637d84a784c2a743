/* Unpacks the cabinet RUNTIME beside the launcher. FILES and SIZES say what must be there afterwards. */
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

/* Windows lets nobody write to a library that a process has loaded. */
static int is_running(const wchar_t *runtime) {
    wchar_t path[PATH];
    HANDLE file = CreateFileW(join(path, runtime, L"\\bin\\server\\jvm.dll", L""), GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_SHARING_VIOLATION;
    CloseHandle(file);
    return 0;
}

/*
 * The client deletes an archive once no version and no job needs it, but knows nothing of what was unpacked from it.
 * One that was deleted by hand may still have a job running on it.
 */
static void remove_if_unused(const wchar_t *path, DWORD attributes) {
    wchar_t archive[PATH];
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY) || !wcscmp(path, home) || exists(join(archive, path, L".cab", L""))) return;
    if (GetLastError() == ERROR_FILE_NOT_FOUND && !is_running(path)) remove_tree(path, attributes);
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
    }
    CloseHandle(lock);
    return !failed;
}
