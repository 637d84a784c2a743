package dev.baton.shims.gpu;

import java.util.ArrayList;
import java.util.List;

/** An object that has raw handles of its binding behind it. */
public interface Handle {
    /** The raw handles. */
    List<Object> handles();

    /** The raw handle of this type. */
    default <T> T unwrap(Class<T> type) {
        List<String> offered = new ArrayList<>();
        for (Object handle : handles()) {
            if (type.isInstance(handle)) {
                return type.cast(handle);
            }
            offered.add(handle.getClass().getName());
        }
        throw new IllegalArgumentException("there is no " + type.getName() + " here, only " + offered);
    }
}
