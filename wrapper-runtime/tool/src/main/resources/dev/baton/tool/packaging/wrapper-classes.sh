# Looks at the head of job.xml for what the JVM is best tuned by. A wrong guess only costs time.
baton_glance_at() {
    baton_count=0
    while read -r baton_line || [ -n "$baton_line" ]; do
        case $baton_line in '<soft_link>'*)
            baton_line=${baton_line#*>}
            [ "$1" = job.xml ] && baton_glance_at "${baton_line%%<*}"
            return
        esac
        case $baton_line in
            *'<unzip_input'* | *'<zip_output'*) baton_plain= baton_has_zips=1 ;;
            *'<kernel_task'*) baton_plain= ;;
        esac
        [ $((baton_count += 1)) -lt 200 ] || { baton_plain= && return; }
    done <"$1"
}
baton_plain=1 baton_has_zips=
[ -f job.xml ] && baton_glance_at job.xml 2>/dev/null
# All of a class archive ends up resident, so a job of process tasks alone gets a smaller one.
[ -n "$baton_plain" ] && [ -e "$baton_home/@PLAIN_ARCHIVE@" ] && set -- -XX:SharedArchiveFile="$baton_home/@PLAIN_ARCHIVE@" "$@"
# Much of a start would go into compiling code that never runs again, unless there are thousands of files to go through.
[ -n "$baton_has_zips" ] || set -- -XX:CompileThresholdScaling=4 "$@"
