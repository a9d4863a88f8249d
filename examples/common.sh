# shellcheck shell=bash
# Sourced by each example's script. Builds parentage, unless PARENTAGE names one to use.
set -euo pipefail
cd "$(dirname "$0")"
if [[ -z ${PARENTAGE:-} ]]; then
  # shellcheck source=scripts/jdk.sh
  source ../../scripts/jdk.sh
  (cd ../.. && cargo build --release --locked)
  PARENTAGE=$(cd ../.. && cd "${CARGO_TARGET_DIR:-target}" && pwd)/release/parentage
fi

# Prints a command, and runs it.
show() {
  printf '\n$ parentage %s\n' "$*"
  "$PARENTAGE" "$@" 2>&1
}

# The same, for one that is meant to fail.
show_failure() {
  local status=0
  show "$@" || status=$?
  ((status == 1))
}
