# The heap is reserved whole, and some clients count that as swap. The rare job that outgrows the small one ends, and
# gets the large one when the client starts it again.
if [ -n "$baton_in_slot" ] && ! [ -e @LARGE_HEAP@ ]; then
    set -- @SMALL_HEAP_OPTION@ '-XX:OnOutOfMemoryError=true >@LARGE_HEAP@' -XX:+ExitOnOutOfMemoryError "$@"
else
    set -- @LARGE_HEAP_OPTION@ "$@"
fi
