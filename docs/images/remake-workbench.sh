#!/usr/bin/env bash
# Remakes the workbench-*.png pictures beside this script, on the best device. They are meant for a discrete card.
# Usage: remake-workbench.sh GALLERY PROBES [running|results|fix|compare|link|side-by-side]...     The default is all.
# The files are those of `riffle generate`. Needs xvfb-run, xdotool, ImageMagick and the Cantarell font.
set -euo pipefail

if [[ -z ${RIFFLE_OWN_DISPLAY:-} ]]; then
  RIFFLE_OWN_DISPLAY=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24 -noreset' "$0" "$@"
fi
images=$(cd "$(dirname "$0")" && pwd)
workbench=${RIFFLE_WORKBENCH:-$images/../../build/ui/riffle-workbench}
job=("${1:?name a gallery}" "${2:?name its probes}" --metric hamming)
shift 2
(($# > 0)) || set -- running results fix compare link side-by-side

XDG_CONFIG_HOME=$(mktemp -d)
trap 'rm -r "$XDG_CONFIG_HOME"' EXIT
mkdir "$XDG_CONFIG_HOME/gtk-4.0"
printf '%s\n' '[Settings]' 'gtk-font-name=Cantarell 11' 'gtk-decoration-layout=:close' 'gtk-hint-font-metrics=true' \
  'gtk-enable-animations=false' >"$XDG_CONFIG_HOME/gtk-4.0/settings.ini"
export XDG_CONFIG_HOME XDG_STATE_HOME=$XDG_CONFIG_HOME/state
export GDK_BACKEND=x11 GSK_RENDERER=cairo GTK_A11Y=test GSETTINGS_BACKEND=memory GIO_USE_VFS=local \
  ADW_DISABLE_PORTAL=1 DBUS_SESSION_BUS_ADDRESS=disabled:

wait_for_title() {
  timeout 300 xdotool search --sync --onlyvisible --name "^$1" windowfocus --sync
}

# open light|dark ARGUMENT...
open() {
  rm -rf "$XDG_CONFIG_HOME/riffle"
  ADW_DEBUG_COLOR_SCHEME=prefer-$1 "$workbench" "${@:2}" &
  wait_for_title '.*Riffle$'
}

click() {
  xdotool sleep 0.4 mousemove "$1" "$2" click 1
}

# The pointer rests where nothing lights up.
capture() {
  click 200 28
  sleep 0.5
  import -window root -strip "PNG24:$images/workbench-$picture.png"
}

run_page() {
  xdotool sleep 0.3 key "alt+$1" ctrl+Return
  wait_for_title Finished
  capture
}

for picture in "$@"; do
  case $picture in
  running)
    open light "${job[@]}" --transfer pinned --repeat 12 --run
    wait_for_title Matching
    # Zooms in until chunks show one by one.
    xdotool sleep 3.2 mousemove 900 400 keydown ctrl click --repeat 12 --delay 40 4 keyup ctrl
    capture
    wait_for_title Finished
    ;;
  results)
    open light --demo --run
    wait_for_title Finished
    xdotool sleep 0.3 key alt+2 sleep 1
    capture
    ;;
  fix)
    open dark "${job[@]}" --transfer pageable --limit 32M --repeat 3 --run
    wait_for_title Finished
    click 385 511
    click 1216 590
    sleep 0.3
    wait_for_title Finished
    capture
    ;;
  compare)
    open light "${job[@]}"
    run_page 4
    ;;
  link)
    open light
    run_page 3
    ;;
  side-by-side)
    open dark "$images"/../../data/examples/turns-{slow,cured}.json.gz
    wait_for_title Riffle
    sleep 1
    capture
    ;;
  *)
    echo "there is no picture named $picture" >&2
    exit 2
    ;;
  esac
  xdotool key ctrl+q
  wait
done
