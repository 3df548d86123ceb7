# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that Riffle needs, and how to get them.

engine_packages=(gcc libc6-dev meson ninja-build pkg-config libglib2.0-dev ocl-icd-opencl-dev libjson-c-dev libcsv-dev
  zlib1g-dev libzip-dev libhdf5-dev liblzf-dev libunwind-dev libdw-dev libiberty-dev libxxhash-dev)
window_packages=(libgtk-4-dev libadwaita-1-dev adwaita-icon-theme librsvg2-common fonts-dejavu-core)
test_packages=(pocl-opencl-icd xvfb xauth xdotool bsdutils libopenmpi-dev openmpi-bin binutils g++ python3-numpy
  python3-dev python3-pytest desktop-file-utils appstream locales)
packaging_packages=(build-essential debhelper libopenmpi-dev)
lint_packages=(clang-format clang-tidy shellcheck git python3-venv)
check_packages=(git oclgrind)

# PoCL is wanted only where no other driver is installed.
driver_package() {
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || echo pocl-opencl-icd
}

install_missing() {
  local package missing=() answer as_root=()
  if ! command -v apt-get >/dev/null; then
    if ! command -v meson >/dev/null || ! pkg-config --exists gio-2.0 OpenCL json-c libzip; then
      echo "Install your system's equivalents of these Debian packages, then run this again: $*" >&2
      exit 1
    fi
    return
  fi
  for package in "$@"; do
    # shellcheck disable=SC2016
    [[ -z $package || $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Riffle needs these packages: ${missing[*]}" >&2
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "There is no sudo here. Run this as root, then try again:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    exit 1
  fi
  if [[ -t 0 ]]; then
    read -rp "Install them now? [Y/n] " answer
    [[ ${answer,,} != n* ]] || exit 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" \
    >/dev/null </dev/null
}
