# Until Baton has its signal handlers and removes this, a JVM turns TERM into an error status.
[ -f init_data.xml ] && echo 1 >boinc_temporary_exit
