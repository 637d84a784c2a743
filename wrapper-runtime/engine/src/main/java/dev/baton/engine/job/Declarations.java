package dev.baton.engine.job;

import dev.baton.engine.checkpoint.Section;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What an app has declared: the parts of its state, and what they are made from. It is fixed once the state is restored. */
final class Declarations {
    final Map<String, Section> sections = new LinkedHashMap<>();
    final List<AppendedFile> appended = new ArrayList<>();
    final List<HitList<?>> hits = new ArrayList<>();

    /** What a checkpoint must have been made from, by name. */
    final Map<String, String> identity = new TreeMap<>();

    boolean deviceBound;
    boolean hasDeviceArrays;

    List<Section> sectionList() {
        return List.copyOf(sections.values());
    }
}
