# A client excuses any exit status while @GUARD@ is there. It stays until Baton knows the job's outcome, so
# a JVM that cannot start, that crashes, or that answers an early TERM with status 143 only postpones the job.
baton_in_slot= baton_suspect= baton_last_try=
baton_failures=0 baton_first_failure=0 baton_logged=0

# Takes the reason, and "notice" if the volunteer should see it.
baton_write_guard() {
    # The first delay is short, because a TERM may be all that went wrong.
    baton_delay=1
    if [ -n "$baton_suspect$2" ]; then
        baton_index=0
        for baton_delay in @DELAYS@; do
            [ $((baton_index += 1)) -le "$baton_failures" ] || break
        done
    fi
    printf '%s\n%s\n%s\n' "$baton_delay" "$1" "$2" >@GUARD@
}

if [ -f init_data.xml ]; then
    baton_in_slot=1 baton_notice=
    [ -e @CRASH_REPORT@ ] && baton_suspect=1
    # Baton removes this file. It holds how many starts in a row have not got that far, when the first failed, and how
    # many of the latest logged a reason. A start that a signal stopped hardly ever does.
    if [ -e @STARTING@ ]; then
        baton_suspect=1
        read -r baton_failures baton_first_failure baton_logged <@STARTING@
        for baton_number in "$baton_failures" "$baton_first_failure" "$baton_logged"; do
            case $baton_number in '' | *[!0-9]* | 0?*) baton_failures=1 baton_first_failure=0 baton_logged=0 ;; esac
        done
        [ stderr.txt -nt @STARTING@ ] && baton_logged=$((baton_logged + 1)) || baton_logged=0
        [ "$baton_failures" -ge 2 ] && baton_notice=notice
        echo "baton: the last start ended before Baton ran; this is try $((baton_failures + 1))" >&2
        # That start is counted here, so Baton must not count its crash again.
        [ -s @CRASH_REPORT@ ] && true >@CRASH_REPORT@
    fi
    if ! baton_write_guard "@GUARD_REASON@" "$baton_notice"; then
        echo "baton: the task cannot start, because nothing can be written in its directory: is the disk full?" >&2
        # After status 0 alone, the client starts the job again at once, and only 100 times. So the waiting is done here.
        true >@STARTING@
        [ -n "$baton_suspect" ] && (baton_use_system_commands && exec sleep 15)
        exit 0
    fi
    echo "$((baton_failures + 1)) $baton_first_failure $baton_logged" >@STARTING@

    if [ "$baton_failures" -ge @MOST_TRIES@ ]; then
        baton_last_try=1
    elif [ "$baton_failures" -gt 0 ] && baton_now=$(baton_use_system_commands && exec date +%s); then
        if [ "$baton_first_failure" = 0 ]; then
            echo "$((baton_failures + 1)) $baton_now $baton_logged" >@STARTING@
        elif [ "$baton_failures" -ge @TRIES@ ] && [ $((baton_now - baton_first_failure)) -ge @PATIENCE@ ]; then
            baton_last_try=1
        fi
    fi
    # With an empty guard, one more failure fails the job.
    if [ -n "$baton_last_try" ] && [ "$baton_logged" -ge 3 ]; then
        echo "baton: if the task cannot start this time, it fails" >&2
        true >@GUARD@
    fi
fi
