package dev.baton.wrapper.zip;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Reads entries through Commons Compress, which has bzip2, Deflate64 and the methods of early zips. */
final class RareMethods {
    private final ZipChannel channel;
    private @Nullable ZipFile zip;
    private List<ZipArchiveEntry> entries = List.of();

    RareMethods(ZipChannel channel) {
        this.channel = channel;
    }

    InputStream open(ZipMember member) throws IOException {
        return call(member, () -> openIfKnown(member)).orElseThrow(() -> lacksMethod(member));
    }

    private synchronized Optional<InputStream> openIfKnown(ZipMember member) throws IOException {
        if (zip == null) {
            zip = ZipFile.builder().setSeekableByteChannel(channel).get();
            entries = Collections.list(zip.getEntries());
        }
        ZipArchiveEntry entry = entries.get(member.index());
        return zip.canReadEntryData(entry) ? Optional.of(zip.getInputStream(entry)) : Optional.empty();
    }

    /** Runs a call into the library. Whatever it throws means damage, unless the disk has failed. */
    <T> T call(ZipMember member, Durable.Attempt<T> call) throws IOException {
        T result;
        try {
            result = call.run();
        } catch (IOException | RuntimeException e) {
            channel.checkDisk();
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw member.damaged(cause.getMessage() == null ? "it ends early" : cause.getMessage());
        } catch (NoClassDefFoundError optionalDecoder) {
            throw lacksMethod(member);
        }
        channel.checkDisk();
        return result;
    }

    private static BatonException lacksMethod(ZipMember member) {
        return new BatonException("the entry " + member.name() + " is compressed by a method that Baton lacks");
    }
}
