if [ -n "$baton_in_slot" ]; then
    # A crash must end with status 1, since no guard excuses a death by ABRT. The head of its report names the cause.
    set -- -XX:-CreateCoredumpOnCrash -XX:ErrorFile=@CRASH_REPORT@ -D@GUARDED@=true \
        '-XX:OnError=PATH=$PATH:/usr/bin:/bin head -n 10 @CRASH_REPORT@ >&2' "$@"
    # A JVM that fails before it has read its options, as under a ban on executable memory, says why on standard
    # output. The client discards that, so it goes to the log until Baton takes it back from descriptor 7.
    if [ /proc/self/fd/1 -ef /dev/null ]; then
        exec 7>&1 >&2
        set -- -D@SAVED_OUTPUT@=7 "$@"
    fi
    # With too little address space to map its own files, a JVM dies of a signal before it can say anything.
    baton_address_space=$(ulimit -v)
    if [ "$baton_address_space" != unlimited ] && [ "$baton_address_space" -lt 200000 ]; then
        echo "baton: the address space is limited to $baton_address_space KB, which is too little for Java" >&2
        exit @BAD_START@
    fi
fi
