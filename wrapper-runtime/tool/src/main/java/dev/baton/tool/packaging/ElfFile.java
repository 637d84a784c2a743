package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Strips a 64-bit little-endian library. The {@code strip} command would have to be there, and be for that processor. */
final class ElfFile {
    private static final byte[] IDENTITY = {0x7f, 'E', 'L', 'F', 2, 1};

    // Offsets in Elf64_Ehdr and Elf64_Phdr.
    private static final int E_PHOFF = 32;
    private static final int E_SHOFF = 40;
    private static final int E_PHENTSIZE = 54;
    private static final int E_PHNUM = 56;
    private static final int E_SHNUM = 60;
    private static final int E_SHSTRNDX = 62;
    private static final int P_OFFSET = 8;
    private static final int P_FILESZ = 32;

    private ElfFile() {}

    /** Cuts off all that the dynamic linker never reads, which is the sections' table and the symbols for debuggers. */
    static void strip(Path library) throws IOException {
        byte[] bytes = Files.readAllBytes(library);
        if (!Arrays.equals(Arrays.copyOf(bytes, IDENTITY.length), IDENTITY)) {
            throw new BatonException("the JDK's " + library.getFileName() + " is not a library for 64-bit Linux");
        }
        ByteBuffer elf = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int segments = Math.toIntExact(elf.getLong(E_PHOFF));
        int afterSegments = segments + elf.getShort(E_PHNUM) * elf.getShort(E_PHENTSIZE);
        long end = afterSegments;
        for (int segment = segments; segment < afterSegments; segment += elf.getShort(E_PHENTSIZE)) {
            end = Math.max(end, elf.getLong(segment + P_OFFSET) + elf.getLong(segment + P_FILESZ));
        }
        elf.putLong(E_SHOFF, 0).putShort(E_SHNUM, (short) 0).putShort(E_SHSTRNDX, (short) 0);
        Files.write(library, Arrays.copyOf(bytes, Math.toIntExact(end)));
    }
}
