# shellcheck shell=bash
# Gets Debian packages, from this release or another, without changing the system's apt sources.

dependency_root=${TUFF_DEPENDENCIES:-${XDG_CACHE_HOME:-$HOME/.cache}/tuff-dependencies}
# shellcheck disable=SC2034
prefix=$dependency_root/usr

say() { printf 'tuff: %s\n' "$*" >&2; }

# Prints the comment at the top of the running script, and ends it.
show_usage() { exec sed -n '2,/^set /s/^# \?//p' "$0"; }

die() {
  say "$@"
  exit 1
}

# Prints Debian's major version, or nothing on another system.
debian_release() (
  # shellcheck source=/dev/null
  [ ! -r /etc/os-release ] || . /etc/os-release
  [ "${ID:-}" != debian ] || echo "${VERSION_ID:-}"
)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
  [ "$installed" -lt $# ] || return 0
  command -v apt-get >/dev/null || die "install this system's counterparts of these Debian packages: $*"
  say "installing $*"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# suite_apt SUITE ARGUMENT...: runs apt-get on SUITE of the mirror that the machine already uses.
suite_apt() {
  local suite=$1 state=$dependency_root/apt/$1
  shift
  local options=(-qq "-oDir::Etc::SourceList=$state/sources.list" -oDir::Etc::SourceParts=/nonexistent
    "-oDir::State::Lists=$state/lists" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=
    "-oAPT::Sandbox::User=$(id -un)")
  local mirror keys='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  mkdir -p "$state/lists/partial"
  printf '%s %s %s %s main\n' deb "$keys" "$mirror" "$suite" deb-src "$keys" "$mirror" "$suite" >"$state/sources.list"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" "$@"
}

# unpack SUITE DIRECTORY PACKAGE...: unpacks packages of SUITE without installing them.
unpack() (
  local suite=$1 directory=$2 archive
  shift 2
  downloads=$(mktemp -d)
  trap 'rm -rf "$downloads"' EXIT
  cd "$downloads" || exit
  suite_apt "$suite" download "$@"
  for archive in ./*.deb; do dpkg -x "$archive" "$directory"; done
)

# once NAME FUNCTION: calls FUNCTION with a scratch folder, unless it has succeeded before.
once() {
  local stamp=$dependency_root/done/$1
  [ ! -e "$stamp" ] || return 0
  mkdir -p "$dependency_root/done"
  (
    flock 9
    [ ! -e "$stamp" ] || exit 0
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    "$2" "$scratch"
    touch "$stamp"
  ) 9>"$stamp.lock"
}
