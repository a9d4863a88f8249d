# shellcheck shell=bash
# Sourced by the other scripts. Sets JAVA_HOME to a JDK that `run` supports, and installs one if need
# be. A script that cannot use them all first sets `jdk_releases`.
jdk_releases=${jdk_releases:-8, 17, 21, 25}

is_usable_jdk() {
  local version
  version=$("$1/bin/javac" -version 2>&1) || return 1
  [[ $version =~ javac\ (1\.)?([0-9]+) && " $jdk_releases," == *" ${BASH_REMATCH[2]},"* ]]
}

find_jdk() {
  local home candidates=("${JAVA_HOME:-}")
  if command -v javac >/dev/null; then
    candidates+=("$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")")
  fi
  candidates+=(/usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home)
  candidates+=({/opt/homebrew,/usr/local}/opt/openjdk@21/libexec/openjdk.jdk/Contents/Home)
  for home in "${candidates[@]}"; do
    if [[ -n $home ]] && is_usable_jdk "$home"; then
      export JAVA_HOME=$home
      return
    fi
  done
  return 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_jdk() {
  if command -v apt-get >/dev/null; then
    as_root apt-get update -qq
    local release
    for release in 21 17 25; do
      as_root apt-get install -y -qq "openjdk-$release-jdk-headless" && return
    done
  elif command -v dnf >/dev/null; then
    as_root dnf install -y java-21-openjdk-devel
  elif command -v brew >/dev/null; then
    brew install openjdk@21
  fi
}

if ! command -v cargo >/dev/null; then
  echo "cargo is not on PATH: install Rust 1.95 or later" >&2
  exit 2
fi
if ! find_jdk; then
  echo "No JDK of these releases was found: $jdk_releases. Installing one." >&2
  install_jdk >&2 || true
  if ! find_jdk; then
    echo "Install one of them, and set JAVA_HOME to it." >&2
    exit 2
  fi
fi
echo "Using the JDK in $JAVA_HOME" >&2
