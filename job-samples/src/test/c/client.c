/*
 * The Windows half of the stand-in client. It starts the program on its command line as a Windows client does, and
 * ends with its status. The named mapping is backed by the file that the Linux half has mapped, which the job cannot
 * open. A file in the slot's parent, named after the slot and a request, makes that request.
 */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static wchar_t slot[MAX_PATH];
static PROCESS_INFORMATION job;

static void check(int good, const char *what) {
    if (good) return;
    fprintf(stderr, "client: cannot %s (error %lu)\n", what, GetLastError());
    exit(99);
}

static int requested(const wchar_t *request) {
    wchar_t path[2 * MAX_PATH];
    swprintf(path, 2 * MAX_PATH, L"%ls.%ls", slot, request);
    return DeleteFileW(path);
}

static char *in_code_page(char *text) {
    wchar_t wide[2 * MAX_PATH];
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, 2 * MAX_PATH);
    WideCharToMultiByte(CP_ACP, 0, wide, -1, text, strlen(text) + 1, NULL, NULL);
    return text;
}

/* A Windows client names a mapping in place of a key, has a Windows process id, and names files in its code page. */
static void complete_init_data(const char *mapping) {
    static char text[1 << 16];
    FILE *file = fopen("init_data.xml", "rb");
    check(file && fread(text, 1, sizeof text - 1, file) && !fclose(file), "read init_data.xml");
    file = fopen("init_data.xml", "wb");
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        if (strstr(line, "<shm_key>")) fprintf(file, "<comm_obj_name>%s</comm_obj_name>\r\n", mapping);
        else if (strstr(line, "<client_pid>")) fprintf(file, "<client_pid>%lu</client_pid>\r\n", GetCurrentProcessId());
        else if (strstr(line, "<project_dir>")) fprintf(file, "%s\r\n", in_code_page(line));
        else fprintf(file, "%s\r\n", line);
    fclose(file);
}

static BOOL CALLBACK end_session(HWND window, LPARAM unused) {
    DWORD owner;
    GetWindowThreadProcessId(window, &owner);
    if (owner == job.dwProcessId && SendMessageW(window, WM_QUERYENDSESSION, 0, ENDSESSION_LOGOFF))
        SendMessageW(window, WM_ENDSESSION, TRUE, ENDSESSION_LOGOFF);
    return TRUE;
}

int wmain(int count, wchar_t **words) {
    char name[64], mapping[128];
    GetCurrentDirectoryW(MAX_PATH, slot);
    sprintf(name, "boinc_%lu_%lu", GetCurrentProcessId(), GetTickCount());
    sprintf(mapping, "%sshm_%s", getenv("LOCAL_MAPPING") ? "" : "Global\\", name);
    HANDLE file = CreateFileA("boinc_mmap_file", GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    check(file != INVALID_HANDLE_VALUE && CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0, mapping), "make the mapping");
    complete_init_data(name);

    STARTUPINFOW startup = {sizeof startup};
    wchar_t *line = wcsstr(GetCommandLineW(), words[1]);
    check(line && CreateProcessW(words[1], line, NULL, NULL, FALSE, CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | IDLE_PRIORITY_CLASS,
                                 NULL, slot, &startup, &job), "start the job");
    while (WaitForSingleObject(job.hProcess, 20) == WAIT_TIMEOUT) {
        if (requested(L"kill")) TerminateProcess(job.hProcess, 0);
        if (requested(L"log-off")) EnumWindows(end_session, 0);
        if (requested(L"die")) return 0;
    }
    DWORD status;
    GetExitCodeProcess(job.hProcess, &status);
    /* Linux keeps only the low byte. */
    return status > 255 ? 255 : status;
}
