#!/usr/bin/env bash
# usage: install.sh BUILD PROGRAM
#
# Installs into a folder with an awkward name, and runs PROGRAM there with an empty cache, so that the driver must
# find its compiler.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/a prefix (ü)"

cmake --install "$1" --prefix "$prefix"
grep -F "$prefix/lib/" "$prefix/etc/OpenCL/vendors/tuff.icd"
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors XDG_CACHE_HOME=$work "$2"
