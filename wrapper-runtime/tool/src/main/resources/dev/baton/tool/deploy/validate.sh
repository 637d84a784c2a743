#!/bin/sh
# Written by baton deploy for script_validator, which takes status 3 to mean "try again later",
# 0 to mean "valid", and any other to mean "invalid". So whatever is not a verdict becomes 3.
trap 'exit 3' HUP INT QUIT TERM
templates=$(dirname "$0")/../templates
report=$(@BATON@ compare --template "$templates/@APP@_out" --rules "$templates/@APP@_compare.xml" @ENDING@ "$@")
case $?:$report in
    0:*) exit 0 ;;
    1:*DIFFERENT:*)
        printf '%s\n  in %s\n' "$report" "$*"
        exit 1
        ;;
    *) exit 3 ;;
esac
