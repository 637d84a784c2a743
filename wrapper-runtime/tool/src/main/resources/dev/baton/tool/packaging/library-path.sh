# The client puts the project's directory and the slot in front of the computer's own library path. Tell them apart.
baton_system_path= baton_has_project_path= baton_project_has_runtime_library=
baton_rest=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}
while [ -n "$baton_rest" ]; do
    baton_directory=${baton_rest%%:*} baton_rest=${baton_rest#*:}
    case $baton_directory in
        */projects/* | */slots/*) ;;
        /*) [ "$baton_directory" -ef . ] || [ "$baton_directory" -ef "$baton_here" ] || {
            baton_system_path=${baton_system_path:+$baton_system_path:}$baton_directory
            continue
        } ;;
    esac
    baton_has_project_path=1
    for baton_library in @RUNTIME_LIBRARIES@; do
        [ -e "${baton_directory:-.}/$baton_library" ] && baton_project_has_runtime_library=1
    done
done

# For a subshell that runs the system's commands.
baton_use_system_commands() {
    export PATH="${PATH:+$PATH:}/usr/bin:/bin" LD_LIBRARY_PATH="$baton_system_path"
}
