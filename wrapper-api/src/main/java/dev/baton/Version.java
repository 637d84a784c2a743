package dev.baton;

import java.util.Arrays;

/**
 * The version of a BOINC client or API.
 *
 * @param major the first number
 * @param minor the second number
 * @param release the third number
 */
public record Version(int major, int minor, int release) {
    /**
     * Reads {@code 7}, {@code 7.5} or {@code 7.5.0}.
     *
     * @throws BatonException for anything else
     */
    public static Version parse(String text) {
        String[] parts = text.split("\\.", 3);
        int[] numbers = new int[3];
        try {
            for (int i = 0; i < parts.length; i++) {
                numbers[i] = Integer.parseInt(parts[i]);
            }
        } catch (NumberFormatException e) {
            throw new BatonException("\"" + text + "\" is not a version such as 7.5.0");
        }
        return new Version(numbers[0], numbers[1], numbers[2]);
    }

    /** Whether this is older than the given version. */
    public boolean before(int otherMajor, int otherMinor, int otherRelease) {
        return Arrays.compare(new int[] {major, minor, release}, new int[] {otherMajor, otherMinor, otherRelease}) < 0;
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + release;
    }
}
