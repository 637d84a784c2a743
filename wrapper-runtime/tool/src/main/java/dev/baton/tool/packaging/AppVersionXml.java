package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.xml.XmlText;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The XML files that describe an app version to a server or a client. */
final class AppVersionXml {
    /** A file of the app version, under its content-stamped name. The main program has no logical name. */
    record PhysicalFile(String physicalName, String logicalName, boolean copied, boolean executable) {}

    /** The tags, a signature of 262 bytes, a download address of up to 100, and the hash in three physical names. */
    private static final int BYTES_FOR_A_FILE = 640;

    /** The server's APP_VERSION_XML_BLOB_SIZE, less room for the tags of the version itself. */
    private static final int MAX_DESCRIPTION = (256 - 1) << 10;

    private AppVersionXml() {}

    static String version(List<PhysicalFile> files, boolean wrapper) {
        StringBuilder xml = new StringBuilder("<version>\n");
        for (PhysicalFile file : files) {
            xml.append(block("file", line("physical_name", file.physicalName()) + role(file, "logical_name")));
        }
        return xml + line("api_version", Launcher.API_VERSION) + (wrapper ? "<is_wrapper/>\n" : "") + "</version>\n";
    }

    static String appInfo(AppName name, List<PhysicalFile> files, boolean wrapper, Optional<String> gpuType) {
        StringBuilder infos = new StringBuilder(block("app", line("name", name.app())));
        StringBuilder version = new StringBuilder(
                line("app_name", name.app()) + line("version_num", name.number()) + line("platform", name.target()));
        version.append(name.planClass().isEmpty() ? "" : line("plan_class", name.planClass()))
                .append(line("api_version", Launcher.API_VERSION));
        gpuType.ifPresent(type ->
                version.append(line("avg_ncpus", 0.1)).append(block("coproc", line("type", type) + line("count", 1))));
        for (PhysicalFile file : files) {
            infos.append(block(
                    "file_info", line("name", file.physicalName()) + (file.executable() ? "<executable/>\n" : "")));
            version.append(block("file_ref", line("file_name", file.physicalName()) + role(file, "open_name")));
        }
        return block("app_info", infos + block("app_version", version + (wrapper ? "<is_wrapper/>\n" : "")));
    }

    static String inputTemplate(List<AppFile> inputs) {
        StringBuilder infos = new StringBuilder();
        StringBuilder references = new StringBuilder();
        for (int i = 0; i < inputs.size(); i++) {
            infos.append(block("file_info", line("number", i)));
            references.append(block(
                    "file_ref",
                    line("file_number", i)
                            + line("open_name", inputs.get(i).logicalName())
                            + copy(inputs.get(i).copied())));
        }
        // It has no limits, because a value here would override the options of create_work.
        return block("input_template", infos + block("workunit", references.toString()));
    }

    static String outputTemplate(Map<String, Boolean> outputs) {
        StringBuilder infos = new StringBuilder();
        StringBuilder references = new StringBuilder();
        int number = 0;
        for (Map.Entry<String, Boolean> output : outputs.entrySet()) {
            String file = "<OUTFILE_" + number++ + "/>";
            infos.append(block(
                    "file_info",
                    "<name>" + file + "</name>\n<generated_locally/>\n<upload_when_present/>\n"
                            + line("max_nbytes", "1e9") + "<url><UPLOAD_URL/></url>\n"));
            references.append(block(
                    "file_ref",
                    "<file_name>" + file + "</file_name>\n" + line("open_name", output.getKey())
                            + copy(output.getValue())));
        }
        return block("output_template", infos + block("result", references.toString()));
    }

    /** Refuses files whose description, with a signature and an address for each, a server would cut short. */
    static void checkSize(List<String> logicalNames) {
        // Three physical names are made from each logical one.
        long bytes = logicalNames.stream()
                .mapToLong(name -> BYTES_FOR_A_FILE + 4L * name.getBytes(UTF_8).length)
                .sum();
        if (bytes > MAX_DESCRIPTION) {
            throw new BatonException("the app has " + logicalNames.size() + " files, and a server's 256 KB for"
                    + " describing a version hold about " + logicalNames.size() * (long) MAX_DESCRIPTION / bytes
                    + " with such names: put them in a zip for <unzip_input>");
        }
    }

    private static String role(PhysicalFile file, String nameTag) {
        return file.logicalName().isEmpty()
                ? "<main_program/>\n"
                : line(nameTag, file.logicalName()) + copy(file.copied());
    }

    private static String copy(boolean copied) {
        return copied ? "<copy_file/>\n" : "";
    }

    private static String line(String tag, Object text) {
        return XmlText.element(tag, text);
    }

    private static String block(String tag, String contents) {
        return "<" + tag + ">\n" + contents.indent(4) + "</" + tag + ">\n";
    }
}
