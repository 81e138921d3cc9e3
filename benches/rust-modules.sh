#!/bin/sh
# Compiles the Rust modules of each INPUT with warnings denied, and sends each tool's example
# through its struct and back. A large API takes minutes, so CI does not run this.
#
#   benches/rust-modules.sh INPUT...
#   MCPGEN_CARGO=check benches/rust-modules.sh INPUT...    # only `cargo check`
set -eu
manifest="$(dirname "$0")/../Cargo.toml"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

status=0
for input in "$@"; do
    echo "== $input"
    cargo run --quiet --manifest-path "$manifest" -- generate "$input" -o "$scratch/out" --emit json,rust >/dev/null &&
        MCPGEN_GENERATED="$scratch/out" cargo test --quiet --manifest-path "$manifest" --test it -- \
            --ignored --nocapture a_generated_folder_of_your_choice || status=1
    rm -rf "$scratch/out"
done
exit "$status"
