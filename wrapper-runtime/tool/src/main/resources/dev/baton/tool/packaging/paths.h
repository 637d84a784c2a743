/* Where the launcher and its runtime are. */
enum { PATH = 2048, SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static wchar_t here[PATH], home[PATH];

static wchar_t *join(wchar_t *out, const wchar_t *first, const wchar_t *second, const wchar_t *third) {
    _snwprintf(out, PATH - 1, L"%ls%ls%ls", first, second, third);
    out[PATH - 1] = 0;
    return out;
}

static int exists(const wchar_t *path) { return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES; }
