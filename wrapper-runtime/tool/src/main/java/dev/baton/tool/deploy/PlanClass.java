package dev.baton.tool.deploy;

import dev.baton.engine.xml.XmlText;
import java.util.LinkedHashMap;
import java.util.Map;

/** A {@code <plan_class>} of {@code plan_class_spec.xml}. */
record PlanClass(String name, Map<String, String> tags) {
    PlanClass(String name) {
        this(name, Map.of());
    }

    PlanClass with(String tag, Object value) {
        Map<String, String> more = new LinkedHashMap<>(tags);
        more.put(tag, value.toString());
        return new PlanClass(name, more);
    }

    PlanClass withIf(boolean wanted, String tag, Object value) {
        return wanted ? with(tag, value) : this;
    }

    /**
     * For a GPU with this much memory.
     *
     * @param cpuFraction the share of the operations that the CPU does
     * @param efficiency the share of a GPU's peak speed that the app reaches
     */
    PlanClass onGpu(String type, long mebibytes, double cpuFraction, double efficiency) {
        return with("gpu_type", type)
                .with("min_gpu_ram_mb", mebibytes)
                .with("cpu_frac", cpuFraction)
                .with("gpu_peak_flops_scale", efficiency);
    }

    String xml() {
        StringBuilder xml = new StringBuilder(XmlText.element("name", name));
        tags.forEach((tag, value) -> xml.append(XmlText.element(tag, value)));
        return "<plan_class>\n" + xml.toString().indent(4) + "</plan_class>";
    }
}
