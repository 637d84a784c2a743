baton_home=$baton_here/@RUNTIME@
baton_files='@FILES@'
# The class archives, each with the number of lines of @CLASS_LIST@ that it is made from.
baton_archives='@ARCHIVES@'

# Prints what changes whenever a file of the runtime may have changed. No write can hide from the inode's change time,
# and what a power cut or a repair of the file system does is followed by a new boot.
baton_print_state() {
    read -r baton_boot </proc/sys/kernel/random/boot_id
    echo "$baton_boot"
    baton_use_system_commands
    cd "$baton_home" || return 1
    pwd -P
    set -- lib/server/*.jsa
    [ -e "$1" ] || shift
    exec stat -c %s:%z $baton_files "$@"
}

# Whether the runtime is as it was when its checksums were last found right.
baton_unchanged() {
    baton_state=$(baton_print_state 2>/dev/null) && [ -f "$baton_home/verified" ] || return 1
    baton_verified=
    while IFS= read -r baton_line; do
        baton_verified="${baton_verified:+$baton_verified
}$baton_line"
    done <"$baton_home/verified"
    [ "$baton_state" = "$baton_verified" ]
}

# A JVM ignores a class archive once its jars have moved or have other times, and trusts one that is damaged.
baton_print_classes_state() (cd "$baton_home" && pwd -P && stat -c %Y $baton_files && cksum lib/server/*.jsa)

baton_dump_classes() {
    baton_home=$(cd "$baton_home" && pwd -P) && head -n "$1" "$baton_part/all" >"$baton_part/list" &&
        "$baton_home/bin/java" -XX:SharedClassListFile="$baton_part/list" -XX:SharedArchiveFile="$baton_part/classes" \
            -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash @DUMP_ARGUMENTS@ >/dev/null 2>&1
}

# A class archive makes a start several times quicker. Jobs run without one where it cannot be made.
# For the second that this takes, a JVM reserves 3 GB of address space that it never uses. Some clients would count that
# as the job's swap and stop the job for good, so the JVM runs as an orphan, and the pipe says when it has ended.
baton_make_classes() {
    rm -f "$baton_home"/lib/server/*.jsa "$baton_home/classes-state" || return 1
    for baton_archive in $baton_archives; do
        mkdir -p "$baton_part" && gzip -dc @CLASS_LIST@ >"$baton_part/all" &&
            [ "$({ baton_dump_classes "${baton_archive#*:}" && echo made; } &)" = made ] &&
            mv "$baton_part/classes" "$baton_home/${baton_archive%:*}" && continue
        echo "baton: the runtime's class archive cannot be made, so jobs will start more slowly" >&2
        return 0
    done
    baton_print_classes_state >"$baton_home/classes-state"
    return 0
}

baton_verify() {
    baton_state=$(baton_print_state 2>/dev/null)
    baton_sums=$(cd "$baton_home" 2>/dev/null && cksum $baton_files) && [ "$baton_sums" = "$(cat "$baton_home/checksums")" ] ||
        return 1
    if ! baton_sums=$(baton_print_classes_state 2>/dev/null) ||
        [ "$baton_sums" != "$(cat "$baton_home/classes-state" 2>/dev/null)" ]; then
        baton_make_classes || return 1
        baton_state=$(baton_print_state 2>/dev/null)
    fi
    # Without this record, the next start only reads the files again.
    printf '%s\n' "$baton_state" >"$baton_home/verified"
    return 0
}

baton_verify_or_unpack() (
    baton_use_system_commands
    cd "$baton_here" || exit 1
    baton_home=./@RUNTIME@
    baton_part=$baton_home.part$$
    # Jobs that start together take turns. Without flock, each unpacks and the first to finish wins.
    exec 9<"$baton_home.tar.gz" || exit 1
    flock 9 2>/dev/null && rm -rf "$baton_home".part*
    trap 'rm -rf "$baton_part" "$baton_part.old"' EXIT
    baton_verify && exit 0
    echo "baton: unpacking @RUNTIME@" >&2
    rm -rf "$baton_part" "$baton_part.old"
    [ -e "$baton_home" ] && mv "$baton_home" "$baton_part.old"
    mkdir "$baton_part" && tar -xzof "$baton_home.tar.gz" -C "$baton_part" || exit 1
    (cd "$baton_part" && cksum $baton_files >checksums) || exit 1
    sync -f "$baton_part" 2>/dev/null || sync
    mv -T "$baton_part" "$baton_home"
    baton_verify
)

# The client deletes an archive once no version and no job needs it, but knows nothing of what was unpacked from it.
# One that was deleted by hand may still have a job running on it.
for baton_old in "$baton_here"/baton-runtime_*/; do
    baton_old=${baton_old%/}
    baton_archive=${baton_old##*/}
    [ -d "$baton_old" ] && ! [ -e "$baton_here/${baton_archive%%.*}.tar.gz" ] && [ "$baton_old" != "$baton_home" ] || continue
    for baton_program in /proc/[0-9]*/exe; do
        [ "$baton_program" -ef "$baton_old/bin/java" ] && continue 2
    done
    (baton_use_system_commands && exec rm -rf "$baton_old")
done

if { [ -n "$baton_suspect" ] || ! baton_unchanged; } && ! baton_verify_or_unpack; then
    echo "baton: cannot unpack $baton_home.tar.gz" >&2
    [ -n "$baton_in_slot" ] && [ -s @GUARD@ ] || exit @BAD_START@
    baton_write_guard "The app cannot be unpacked: free some disk space, or reset the project" notice
    exit 0
fi
