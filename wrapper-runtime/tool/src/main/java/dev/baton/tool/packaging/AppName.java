package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.nio.file.Path;

/**
 * What BOINC calls an app version.
 *
 * @param version such as 1.07
 * @param planClass empty for none
 */
public record AppName(String app, String version, Target target, String planClass) {
    /** The server pastes these into shell commands, SQL and XML as they are. */
    public AppName {
        if (!app.matches("\\w[\\w.-]*") || !planClass.matches("[\\w.-]*") || planClass.contains("__")) {
            throw new BatonException(
                    "an app's name and plan class may have only letters, digits, dots, hyphens and single underscores");
        } else if (!version.matches("\\d{1,5}(\\.\\d\\d)?")) {
            throw new BatonException(
                    "write the version with two decimals, such as 1.05 or 1.50: the server reads 1.5 as 1.05");
        }
    }

    public int number() {
        return Integer.parseInt(version.replace(".", ""));
    }

    public Path below(Path project) {
        return project.resolve("apps")
                .resolve(app)
                .resolve(version)
                .resolve(target + (planClass.isEmpty() ? "" : "__" + planClass));
    }
}
