package dev.baton.shims.os;

/** A process's scheduling priority. */
public enum Priority {
    LOWEST,
    LOW,
    NORMAL,
    HIGH,
    HIGHEST,
    /** That of the parent. */
    INHERITED
}
