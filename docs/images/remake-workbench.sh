#!/usr/bin/env bash
# Remakes workbench-running.png (light) and workbench-finished.png (dark) beside this script.
# Usage: remake-workbench.sh [PROGRAM [ARGUMENT...]]     The default is the built window, on its demo.
# Needs xvfb-run, xdotool, ImageMagick and the Cantarell font.
set -euo pipefail

images=$(cd "$(dirname "$0")" && pwd)
(($# > 0)) || set -- "$images/../../build/ui/riffle-workbench" --demo
if [[ -z ${RIFFLE_OWN_DISPLAY:-} ]]; then
  RIFFLE_OWN_DISPLAY=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24 -noreset' "$0" "$@"
fi

XDG_CONFIG_HOME=$(mktemp -d)
trap 'rm -r "$XDG_CONFIG_HOME"' EXIT
mkdir "$XDG_CONFIG_HOME/gtk-4.0"
printf '%s\n' '[Settings]' 'gtk-font-name=Cantarell 11' 'gtk-decoration-layout=:close' 'gtk-hint-font-metrics=true' \
  >"$XDG_CONFIG_HOME/gtk-4.0/settings.ini"
export XDG_CONFIG_HOME GDK_BACKEND=x11 GSK_RENDERER=cairo GTK_A11Y=test GSETTINGS_BACKEND=memory GIO_USE_VFS=local \
  ADW_DISABLE_PORTAL=1 DBUS_SESSION_BUS_ADDRESS=disabled:

wait_for_state() {
  timeout 300 xdotool search --sync --onlyvisible --name "^$1 .*Riffle" windowfocus --sync
}

capture() {
  sleep "$2"
  import -window root -strip "PNG24:$images/workbench-$1.png"
  xdotool key ctrl+q
  wait
}

xdotool mousemove 640 20

ADW_DEBUG_COLOR_SCHEME=prefer-dark "$@" --run &
wait_for_state Finished
xdotool key ctrl+Return
sleep 2
wait_for_state Finished
capture finished 4

ADW_DEBUG_COLOR_SCHEME=prefer-light "$@" --run &
wait_for_state Finished
xdotool key ctrl+shift+Return
wait_for_state Matching
capture running 4
