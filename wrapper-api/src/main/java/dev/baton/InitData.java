package dev.baton;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the client says about a job in {@code init_data.xml}.
 *
 * @param fields the text of each element by its path below the root, such as {@code wu_name} or
 *     {@code host_info/p_ncpus}; the values of a repeated element are joined by line feeds. They include the
 *     volunteer's account key, which must never be logged
 * @param projectPreferences the contents of {@code project_preferences}, exactly as the client wrote them
 */
public record InitData(Map<String, String> fields, String projectPreferences) {
    /** What a job without the file has. */
    public static final InitData NONE = new InitData(Map.of(), "");

    /** Copies the fields. */
    public InitData {
        fields = Map.copyOf(fields);
    }

    /** An element's text, unless it is missing or empty. */
    public Optional<String> text(String path) {
        String value = fields.get(path);
        return value == null || value.isEmpty() ? Optional.empty() : Optional.of(value);
    }

    /**
     * An element's number, or the fallback if it is missing or empty.
     *
     * @throws BatonException if the element holds something else
     */
    public double number(String path, double fallback) {
        Optional<String> value = text(path);
        try {
            return value.isPresent() ? Double.parseDouble(value.get()) : fallback;
        } catch (NumberFormatException e) {
            throw new BatonException("init_data.xml: <" + path + "> is not a number");
        }
    }

    /** A project preference by its path, such as {@code project_specific/color}. */
    public Optional<String> preference(String path) {
        return text("project_preferences/" + path);
    }

    /** The client's version: 0.0.0 if it is not given. */
    public Version clientVersion() {
        return new Version(
                (int) number("major_version", 0), (int) number("minor_version", 0), (int) number("release", 0));
    }

    /** The workunit's name: empty if it is not given. */
    public String workunit() {
        return text("wu_name").orElse("");
    }

    /** How often the volunteer allows a checkpoint. BOINC's default is five minutes. */
    public Duration checkpointPeriod() {
        double seconds = number("checkpoint_period", 0);
        return Duration.ofMillis(seconds > 0 ? (long) (seconds * 1000) : 300_000);
    }

    /** The bytes of disk that the job may use, if they are limited. */
    public OptionalLong diskBound() {
        double bytes = number("rsc_disk_bound", 0);
        return bytes > 0 ? OptionalLong.of((long) bytes) : OptionalLong.empty();
    }

    /** Names the workunit only, so that logging this object gives no secret away. */
    @Override
    public String toString() {
        return "InitData[workunit=" + workunit() + "]";
    }
}
