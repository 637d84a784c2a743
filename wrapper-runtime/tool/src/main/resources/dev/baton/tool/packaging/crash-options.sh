# A crash must end with status 1, since no guard excuses a death by ABRT. The head of its report names the cause.
if [ -n "$baton_in_slot" ]; then
    set -- -XX:-CreateCoredumpOnCrash -XX:ErrorFile=@CRASH_REPORT@ -D@GUARDED@=true \
        '-XX:OnError=PATH=$PATH:/usr/bin:/bin head -n 10 @CRASH_REPORT@ >&2' "$@"
fi
