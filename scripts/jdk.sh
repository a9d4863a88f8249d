# shellcheck shell=bash
# Sourced by the other scripts. Sets JAVA_HOME to a JDK 17 or later, and installs one if need be.

is_usable_jdk() {
  local version
  version=$("$1/bin/javac" -version 2>&1) || return 1
  [[ $version =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17 && BASH_REMATCH[1] <= 25))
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
    as_root apt-get update -qq && as_root apt-get install -y -qq default-jdk-headless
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
  echo "No JDK from 17 to 25 was found; installing one." >&2
  install_jdk >&2
  if ! find_jdk; then
    echo "Install a JDK from 17 to 25, and set JAVA_HOME to it." >&2
    exit 2
  fi
fi
echo "Using the JDK in $JAVA_HOME" >&2
