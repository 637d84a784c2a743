package dev.baton.wrapper.zip;

import dev.baton.BatonException;

/**
 * An entry of a zip, as its central directory describes it.
 *
 * @param index its place in that directory
 * @param name for messages
 * @param path the bytes of its path, with forward slashes
 * @param mode its type and permissions on Unix; 0 if it was made elsewhere
 * @param modified milliseconds since 1970
 */
@SuppressWarnings("ArrayRecordComponent")
record ZipMember(int index, String name, byte[] path, int mode, long modified, Data data) {
    private static final int TYPE_BITS = 0170000;
    private static final int LINK_TYPE = 0120000;

    /** Where its contents are, and what they must come to. The offset is that of its local header in the file. */
    record Data(long offset, long compressedSize, long size, long crc, int method, boolean encrypted) {}

    long size() {
        return data.size();
    }

    boolean isDirectory() {
        return path.length > 0 && path[path.length - 1] == '/';
    }

    BatonException damaged(String cause) {
        return new BatonException("the entry " + name + " is damaged: " + cause);
    }

    boolean isLink() {
        return (mode & TYPE_BITS) == LINK_TYPE;
    }
}
