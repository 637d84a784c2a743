# The heap may grow to the workunit's memory bound. Unlike -Xmx, these options give way to an app's own -Xms.
if [ -n "$baton_in_slot" ]; then
    baton_heap=
    while read -r baton_line || [ -n "$baton_line" ]; do
        case $baton_line in *'<rsc_memory_bound>'*)
            baton_line=${baton_line#*<rsc_memory_bound>}
            baton_heap=$(printf %.0f "${baton_line%%<*}" 2>/dev/null)
            break
        esac
    done <init_data.xml
    [ "$baton_heap" -gt 0 ] 2>/dev/null || baton_heap=@USUAL_HEAP@
    [ "$baton_heap" -ge @LEAST_HEAP@ ] || baton_heap=@LEAST_HEAP@
    set -- -XX:ErgoHeapSizeLimit="$baton_heap" -XX:MaxRAMPercentage=100 "$@"
fi
