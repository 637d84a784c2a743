if [ -e restart ]; then
    [ "$(cat restart)" = "$1" ] || exit 1
    echo "resumed on $1" >>log
else
    echo "began on $1" >>log
    echo "$1" >restart
    echo 0.5 >done
fi
[ -e ../../go ] || exec sleep 60
