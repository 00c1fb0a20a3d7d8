#!/usr/bin/env bash
# Runs the tests for 64-bit ARM on any Linux machine, under qemu. Arguments go to `cargo test`.
#
# It needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, and a Rust with the
# standard library for aarch64: `rustup target add aarch64-unknown-linux-gnu`, or conda-forge's
# rust and rust-std-aarch64-unknown-linux-gnu first on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# The tests start the binary themselves.
export CHOMPTAB_TEST_RUNNER=qemu-aarch64
cargo test --locked --target aarch64-unknown-linux-gnu --target-dir target/aarch64 "$@"
