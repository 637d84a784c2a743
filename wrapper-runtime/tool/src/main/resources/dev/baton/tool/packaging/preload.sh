# Load the system's copies of the libraries that Java needs first, so that those of the project are never looked at.
# Any other library is still found in the project's directory. The dynamic linker says where the copies are.
if [ -n "$@PRELOAD_IF@" ]; then
    baton_previous= baton_name=
    for baton_word in $(
        export LD_LIBRARY_PATH="$baton_system_path" LD_PRELOAD="${LD_PRELOAD-} @RUNTIME_LIBRARIES@" LD_TRACE_LOADED_OBJECTS=1
        exec "$baton_home/bin/java" -version 2>/dev/null
    ); do
        case $baton_previous:$baton_word in
            '=>:/'*) case ' @RUNTIME_LIBRARIES@ ' in
                *" $baton_name "*) [ -f "$baton_word" ] && export LD_PRELOAD="${LD_PRELOAD:+$LD_PRELOAD }$baton_word" ;;
            esac ;;
        esac
        baton_name=$baton_previous baton_previous=$baton_word
    done
fi
