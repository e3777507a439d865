# shellcheck shell=bash
# Installs what a build for another target needs: programs with apt, and Rust's targets with rustup or, where rustup
# cannot fetch them, from conda-forge into the cache folder. Source it.

tools=${TICKBACK_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tickback-cross}
conda_rust=1.94.0
sudo=$([ "$EUID" = 0 ] || echo sudo)

apt_update() {
    [ -n "${updated:-}" ] || $sudo apt-get -qq update
    updated=1
}

apt_install() {
    apt_update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends --no-remove --no-upgrade \
        "$@" >/dev/null
}

# need PROGRAM PACKAGE...
need() {
    command -v "$1" >/dev/null || apt_install "${@:2}"
}

need_conda_rust() {
    [ -f "$tools/rust-$conda_rust/complete" ] && return
    command -v micromamba >/dev/null || { echo "rustup cannot add $1, and there is no micromamba to fetch it" >&2; exit 1; }
    rm -rf "$tools/rust-$conda_rust"
    micromamba create -q -y -p "$tools/rust-$conda_rust" -c conda-forge \
        {rust,rust-src,rust-std-wasm32-unknown-unknown,rust-std-aarch64-unknown-linux-gnu}="$conda_rust"
    touch "$tools/rust-$conda_rust/complete"
}

# choose_cargo TARGET CRATES_OF_STD
# Sets `cargo` to a command that can build for the target, `for_target` to its arguments, and `target_dir` to where,
# from the current folder, it builds.
choose_cargo() {
    local rust=$tools/rust-$conda_rust
    cargo=(env) for_target=(--target "$1") target_dir=${CARGO_TARGET_DIR:-target}
    if [ -f "$rust/complete" ] || ! rustup target add "$1" &>/dev/null; then
        need_conda_rust "$1"
        target_dir+=/conda
        cargo+=(PATH="$rust/bin:$PATH" CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc)
        [ -d "$rust/lib/rustlib/$1" ] || cargo+=(RUSTC_BOOTSTRAP=1) for_target+=(-Zbuild-std="$2")
    fi
    cargo+=(CARGO_TARGET_DIR="$target_dir" cargo)
}
