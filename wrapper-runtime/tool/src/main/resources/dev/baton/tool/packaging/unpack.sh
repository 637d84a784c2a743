baton_home=$baton_here/@RUNTIME@
baton_files='@FILES@'

# Prints what changes whenever a file of the runtime may have changed. No write can hide from the inode's change time,
# and what a power cut or a repair of the file system does is followed by a new boot.
baton_print_state() {
    read -r baton_boot </proc/sys/kernel/random/boot_id
    echo "$baton_boot"
    baton_use_system_commands
    cd "$baton_home" && exec stat -c %s:%z $baton_files
}

# Whether the runtime is as it was when its checksums were last found right.
baton_unchanged() {
    baton_state=$(baton_print_state 2>/dev/null) && [ -f "$baton_home/verified" ] || return 1
    baton_verified=
    while read -r baton_line; do
        baton_verified="${baton_verified:+$baton_verified
}$baton_line"
    done <"$baton_home/verified"
    [ "$baton_state" = "$baton_verified" ]
}

baton_verify() {
    baton_state=$(baton_print_state 2>/dev/null)
    baton_sums=$(cd "$baton_home" 2>/dev/null && cksum $baton_files) && [ "$baton_sums" = "$(cat "$baton_home/checksums")" ] ||
        return 1
    # Without this record, the next start only reads the files again.
    echo "$baton_state" >"$baton_home/verified"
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
    baton_verify && exit 0
    echo "baton: unpacking @RUNTIME@" >&2
    trap 'rm -rf "$baton_part" "$baton_part.old"' EXIT
    rm -rf "$baton_part" "$baton_part.old"
    [ -e "$baton_home" ] && mv "$baton_home" "$baton_part.old"
    mkdir "$baton_part" && tar -xzof "$baton_home.tar.gz" -C "$baton_part" || exit 1
    (cd "$baton_part" && cksum $baton_files >checksums) || exit 1
    sync -f "$baton_part" 2>/dev/null || sync
    mv -T "$baton_part" "$baton_home"
    baton_verify || exit 1
    # The client deletes an old version's archive, but knows nothing of what was unpacked from it.
    for baton_old in baton-runtime_*/; do
        baton_archive=${baton_old%/}
        [ -e "${baton_archive%%.part*}.tar.gz" ] || rm -rf "$baton_old"
    done
)

if { [ -n "$baton_suspect" ] || ! baton_unchanged; } && ! baton_verify_or_unpack; then
    echo "baton: cannot unpack $baton_home.tar.gz" >&2
    [ -n "$baton_in_slot" ] && [ -s @GUARD@ ] || exit @BAD_START@
    baton_write_guard "The app cannot be unpacked: free some disk space, or reset the project" notice
    exit 0
fi
