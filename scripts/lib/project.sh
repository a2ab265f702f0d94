# shellcheck shell=bash
# Builds the checkout and points OpenCL programs at the result.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
# shellcheck source=scripts/lib/debian.sh
. "$root/scripts/lib/debian.sh"

# build_targets TARGET...: says nothing if they are up to date. Callers that overlap take turns.
build_targets() {
  "$root/scripts/dependencies" >/dev/null
  mkdir -p "$build"
  (
    flock 9
    [ -e "$build/build.ninja" ] || cmake -S "$root" --preset default 9>&-
    cmake --build "$build" --target "$@" 9>&- | sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d'
  ) 9>"$build/lock" >&2
}

# Makes Tuff the only platform. Where it has no Vulkan device, and the caller chose no driver, it gets lavapipe.
use_tuff() {
  local manifest
  export OCL_ICD_VENDORS=$build/vendors
  unset OCL_ICD_FILENAMES
  [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || return 0
  [[ $(TUFF_LOG='' TUFF_DEVICES=vulkan clinfo --list 2>/dev/null) != *'Device #'* ]] || return 0
  if [ -n "$(debian_release)" ] && manifest=$("$root/scripts/dependencies" lavapipe); then
    export VK_DRIVER_FILES=$manifest
  fi
}
