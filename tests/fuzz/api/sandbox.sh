#!/bin/sh
# Runs a command that has no network but a loopback of its own, and can write to nothing but a
# temporary folder. An admin may name any place as a warehouse, and here the names are random.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
# PostgreSQL runs as another user if we are root.
chmod 755 "$scratch"

bwrap --ro-bind / / --dev /dev --perms 1777 --tmpfs /dev/shm --tmpfs /run --proc /proc \
    --bind "$scratch" "$scratch" --unshare-net --unshare-pid --unshare-ipc --die-with-parent \
    --setenv TMPDIR "$scratch" --setenv HYPOTHESIS_STORAGE_DIRECTORY "$scratch/hypothesis" "$@"
