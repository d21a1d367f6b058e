# What the scripts that act as a user share. They source it, and work in the temporary folder $work.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
export CARGO_TERM_COLOR=never
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
log=$work/log
touch "$log"

step() { echo "${0##*/}: $1 (at $SECONDS s)"; }
fail() { cat "$log" >&2; echo "${0##*/}: FAILED: $1" >&2; exit 1; }
logged() { "$@" > "$log" 2>&1 || fail "$*"; }
says() { grep -qE -- "$1" "$log" || fail "the output lacks '$1'"; }
without_warnings() { logged "$@"; ! grep -q '^warning' "$log" || fail "there are warnings from: $*"; }

# Makes the archive of the working tree, and unpacks it as $archive.
unpack_archive() {
    logged cargo package --manifest-path "$root/Cargo.toml" -p kernelsmith --no-verify --allow-dirty --locked \
        --target-dir "$work/package"
    crate=$(echo "$work"/package/package/*.crate)
    archive="$work/my sources"
    mkdir "$archive"
    tar -xzf "$crate" -C "$archive" --strip-components 1
}

# Commits the working tree to a new repository, whose address is $url.
make_repository() {
    local repository="$work/my repository"
    git init --quiet "$repository"
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$repository" -x
    git -C "$repository" add --all
    git -C "$repository" -c user.name=test -c user.email=test@example.com commit --quiet -m "Test"
    url=file://${repository// /%20}
}

# Runs a Cargo command offline, and fails if it leaves anything in $archive, the home folder or that for
# temporary files. Where namespaces are allowed, there is no network, and $archive is mounted read-only.
sealed() {
    local cage=(unshare --map-root-user --net --mount sh -c 'mount --bind -o ro "$0" "$0" && exec "$@"' "$archive")
    "${cage[@]}" true 2> /dev/null || { cage=(); echo "no namespaces here, so only Cargo keeps the build offline"; }
    mkdir -p "$work/sealed"/{home,tmp}
    state() { find "$archive" -printf '%p %s %T@\n'; find "$work/sealed"; }
    local before
    before=$(state)
    without_warnings "${cage[@]}" env CARGO_NET_OFFLINE=true HOME="$work/sealed/home" TMPDIR="$work/sealed/tmp" \
        CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" \
        CCACHE_DIR="$(ccache --get-config cache_dir 2> /dev/null)" "$@"
    logged diff <(echo "$before") <(state)
}

# readme_job FOLDER: runs the README's lines for an installed command, with the one in FOLDER/bin.
readme_job() {
    mkdir "$1/job"
    grep '^kernelsmith ' "$root/README.md" > "$1/job.sh"
    logged env -C "$1/job" PATH="$1/bin:$PATH" bash -e ../job.sh
    logged head -c 4 "$1/job/vortex-street-results/vorticity.png"
    says PNG
}
