#!/usr/bin/env bash
# Makes the manual's screenshots from real runs. Needs Xvfb, xdotool and ImageMagick.
# Usage: docs/images/make-screenshots.sh [BIN]   (default: build/release/bin)
set -euo pipefail

images=$(cd "$(dirname "$0")" && pwd)
bin=$(cd "${1:-$images/../../build/release/bin}" && pwd)

# A home of its own keeps the user's settings and folders out of the pictures.
home=$(mktemp -d /tmp/demo-XXX)
export HOME=$home XDG_CONFIG_HOME=$home/config XDG_DATA_HOME=$home XDG_RUNTIME_DIR=$home
export QT_QPA_PLATFORM=xcb LC_ALL=C.UTF-8
window=
cd "$home"

Xvfb -displayfd 3 -screen 0 1280x720x24 -dpi 96 -nolisten tcp 3>display 2>/dev/null &
server=$!
trap 'kill $window $server; wait; rm -rf "$home"' EXIT
until [ -s display ]; do sleep 0.1; done
DISPLAY=:$(cat display)
export DISPLAY

# show APPEARANCE ARGUMENTS...
show() {
    if [ -n "$window" ]; then
        kill "$window"
        wait "$window" || true
    fi
    mkdir -p config/Tunewright
    printf '[General]\nappearance=%s\n' "$1" >config/Tunewright/Tunewright.conf
    "$bin/tunewright" "${@:2}" &
    window=$!
    sleep 3
}

# shoot NAME [X WINDOW]
shoot() {
    xdotool mousemove 900 5
    sleep 1
    import -window "${2:-root}" png:- | convert - +repage -strip +dither -colors 255 "PNG8:$images/$1.png"
}

show light --demo --study resnet_mini.tw
sleep 22
# Dismiss any notice, then choose the first task.
xdotool mousemove 1240 145 click 1 sleep 0.3 mousemove 100 275 click 1
shoot window

cp "$bin/examples/resnet_mini.onnx" .
show light resnet_mini.onnx
shoot new-run "$(xdotool search --name '^New Run')"

# Real failures: a second run whose limit no kernel can meet.
operator=dense:m=1024,n=1024,k=1024
"$bin/tunewright-cli" tune $operator --study dense.tw --trials 24 >/dev/null 2>&1
"$bin/tunewright-cli" tune $operator --study dense.tw --trials 4 --run-timeout 0.001s >/dev/null 2>&1 || true
show dark dense.tw
# The first row of the trial table.
xdotool mousemove 600 542 click 1
shoot failure-dark
