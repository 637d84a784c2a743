#!/bin/sh
# Starts Baton's JVM in this same process, which is the one that the client signals.
# API_VERSION_@API_VERSION@

# Tasks get these back as they were. Each is "=" and its value, or empty if it was unset.
export BATON_SAVED_JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS+=$JAVA_TOOL_OPTIONS}" \
    BATON_SAVED__JAVA_OPTIONS="${_JAVA_OPTIONS+=$_JAVA_OPTIONS}" \
    BATON_SAVED_JDK_JAVA_OPTIONS="${JDK_JAVA_OPTIONS+=$JDK_JAVA_OPTIONS}" \
    BATON_SAVED_CLASSPATH="${CLASSPATH+=$CLASSPATH}" \
    BATON_SAVED_LD_LIBRARY_PATH="${LD_LIBRARY_PATH+=$LD_LIBRARY_PATH}" \
    BATON_SAVED_LD_PRELOAD="${LD_PRELOAD+=$LD_PRELOAD}" \
    BATON_SAVED_MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX+=$MALLOC_ARENA_MAX}" \
    BATON_SAVED_LC_ALL="${LC_ALL+=$LC_ALL}" \
    BATON_SAVED_PWD= BATON_SAVED_OLDPWD= BATON_SAVED_SHLVL= BATON_SAVED__=
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS CLASSPATH
# The JVM takes the encoding of file names from the locale.
export LC_ALL=C.UTF-8
# Otherwise the C library reserves 64 MB of address space for each thread, which some clients count as swap.
export MALLOC_ARENA_MAX=1

baton_here=$0
[ -L "$baton_here" ] && baton_here=$(readlink -f "$baton_here")
case $baton_here in
    */*) baton_here=${baton_here%/*} ;;
    *) baton_here=. ;;
esac

@STEPS@
exec "$baton_home/bin/java" "$@"
