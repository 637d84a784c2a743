package dev.baton.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Repeatable files that deflate to about half: tables of numbers, and binary records with repeated labels. */
final class SampleData {
    private SampleData() {}

    /** Writes {@code .dat} files into the directory, and returns a zip of them, which is there too. */
    static Path zip(Path directory, int files, int bytes) throws IOException {
        Random random = new Random(2);
        Path zip = directory.resolve("in.zip");
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(zip)))) {
            for (int i = 0; i < files; i++) {
                byte[] contents = contents(random, bytes, i % 2 == 0);
                Files.write(directory.resolve(i + ".dat"), contents);
                out.putNextEntry(new ZipEntry(i + ".dat"));
                out.write(contents);
            }
        }
        return zip;
    }

    private static byte[] contents(Random random, int bytes, boolean text) {
        ByteBuffer buffer = ByteBuffer.allocate(bytes + 100);
        for (int row = 0; buffer.position() < bytes; row++) {
            if (text) {
                buffer.put((row + "\t" + (float) random.nextGaussian() + "\t" + random.nextInt(5000) + "\n")
                        .getBytes(UTF_8));
            } else {
                buffer.put(("residue-" + random.nextInt(40)).getBytes(UTF_8))
                        .putInt(row)
                        .putDouble(random.nextGaussian());
            }
        }
        return Arrays.copyOf(buffer.array(), bytes);
    }
}
