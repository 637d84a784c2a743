baton_home=$baton_here/@RUNTIME@

# Every file is there, and none has been written since it was unpacked. This starts no process.
baton_untouched() {
    [ -f "$baton_home/unpacked" ] || return 1
    for baton_file in @FILES@; do
        [ -s "$baton_home/$baton_file" ] && ! [ "$baton_home/$baton_file" -nt "$baton_home/unpacked" ] || return 1
    done
}

baton_unpack() (
    PATH=${PATH:+$PATH:}/usr/bin:/bin
    cd "$baton_here" || exit 1
    baton_home=@RUNTIME@
    # Jobs that start together take turns. Without flock, each unpacks and the first to finish wins.
    exec 9<"$baton_home.tar.gz" || exit 1
    flock 9 2>/dev/null && rm -rf "$baton_home".part*
    baton_untouched && [ "$(cd "$baton_home" && cksum @FILES@)" = "$(cat "$baton_home/unpacked")" ] && exit 0
    echo "baton: unpacking $baton_home" >&2
    baton_part=$baton_home.part$$
    trap 'rm -rf "$baton_part" "$baton_part.old"' EXIT
    [ -e "$baton_home" ] && mv "$baton_home" "$baton_part.old"
    mkdir "$baton_part" && tar -xzof "$baton_home.tar.gz" -C "$baton_part" || exit 1
    (cd "$baton_part" && cksum @FILES@ >unpacked) || exit 1
    sync -f "$baton_part" 2>/dev/null || sync
    mv -T "$baton_part" "$baton_home" || baton_untouched || exit 1
    # The client deletes an old version's archive, but knows nothing of what was unpacked from it.
    for baton_old in baton-runtime_*/; do
        case $baton_old in *.part*) ;; *) [ -e "${baton_old%/}.tar.gz" ] || rm -rf "$baton_old" ;; esac
    done
)

# baton_starting is still here if the last start never got as far as Baton.
if { [ -e baton_starting ] || ! baton_untouched; } && ! baton_unpack; then
    echo "baton: cannot unpack $baton_home.tar.gz" >&2
    [ -f init_data.xml ] || exit 1
    printf '600\nThe app cannot be unpacked: free some disk space, or reset the project\nnotice\n' >boinc_temporary_exit
    exit 0
fi
[ -f init_data.xml ] && : >baton_starting
