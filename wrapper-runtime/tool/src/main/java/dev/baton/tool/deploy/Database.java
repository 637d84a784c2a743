package dev.baton.tool.deploy;

import java.io.IOException;
import java.util.Set;

/** The little that deployment needs of a project's database. */
public interface Database {
    /**
     * What it has.
     *
     * @param deprecated those of the versions that the scheduler no longer sends
     */
    record Contents(Set<String> apps, Set<String> platforms, Set<VersionName> versions, Set<VersionName> deprecated) {
        static final Contents UNKNOWN = new Contents(Set.of(), Set.of(), Set.of(), Set.of());
    }

    Contents read() throws IOException;

    /** Adds an {@code app} or a {@code platform} that it lacks. */
    void add(String table, String name) throws IOException;
}
