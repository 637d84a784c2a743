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
            *'<unzip_input'* | *'<zip_output'*) baton_plain= baton_scaling=1 ;;
            *'<kernel_task'*) [ -n "$baton_plain" ] && baton_plain= baton_scaling=2 ;;
        esac
        [ $((baton_count += 1)) -lt 200 ] || { baton_plain= && return; }
    done <"$1"
}
baton_plain=1 baton_scaling=4
[ -f job.xml ] && baton_glance_at job.xml 2>/dev/null
# All of a class archive ends up resident, so a job of process tasks alone gets a smaller one.
[ -n "$baton_plain" ] && [ -e "$baton_home/@PLAIN_ARCHIVE@" ] && set -- -XX:SharedArchiveFile="$baton_home/@PLAIN_ARCHIVE@" "$@"
# Much of a start would go into compiling code that never runs again. The longer the start, the sooner compiling pays.
set -- -XX:CompileThresholdScaling=$baton_scaling "$@"
