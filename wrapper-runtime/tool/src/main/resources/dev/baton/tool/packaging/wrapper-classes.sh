# All of a class archive ends up resident, so a job of process tasks alone gets a smaller one. A wrong guess only costs time.
baton_is_plain_job() {
    baton_count=0
    while read -r baton_line || [ -n "$baton_line" ]; do
        case $baton_line in
            '<soft_link>'*)
                baton_line=${baton_line#*>}
                [ "$1" = job.xml ] && baton_is_plain_job "${baton_line%%<*}"
                return ;;
            *'<kernel_task'* | *'<unzip_input'* | *'<zip_output'*) return 1 ;;
        esac
        [ $((baton_count += 1)) -lt 200 ] || return 1
    done <"$1"
}
if [ -f job.xml ] && [ -e "$baton_home/@PLAIN_ARCHIVE@" ] && baton_is_plain_job job.xml 2>/dev/null; then
    # Much of such a job's start would go into compiling code that never runs again.
    set -- -XX:CompileThresholdScaling=4 -XX:SharedArchiveFile="$baton_home/@PLAIN_ARCHIVE@" "$@"
fi
