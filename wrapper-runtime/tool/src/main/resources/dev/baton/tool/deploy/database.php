// Runs in a project's html/inc. Lists what the database has, or adds one app or platform.
// The project's own code can end a script with status 0 when it fails, so the last line says "done".
require_once("boinc_db.inc");
if ($argc > 1) {
    $table = $argv[1] == "app" ? "BoincApp" : "BoincPlatform";
    $name = BoincDb::escape_string($argv[2]);
    if (!$table::insert("(create_time, name, user_friendly_name) values (" . time() . ", '$name', '$name')")) {
        exit(BoincDb::error());
    }
} else {
    $apps = array_column(BoincApp::enum(""), "name", "id");
    $platforms = array_column(BoincPlatform::enum(""), "name", "id");
    foreach ($apps as $name) echo "\napp\t$name";
    foreach ($platforms as $name) echo "\nplatform\t$name";
    foreach (BoincAppVersion::enum("") as $version) {
        echo "\n", implode("\t", [
            "version", $apps[$version->appid] ?? "", $version->version_num,
            $platforms[$version->platformid] ?? "", $version->plan_class, $version->deprecated
        ]);
    }
}
echo "\ndone";
