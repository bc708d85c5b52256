#!/usr/bin/env bash
# Runs the sandbox's conformance suite on every isolation tier, and prints each
# tier's figures. Arguments go to `go test`. It needs Debian or a derivative for
# the kernel, and root if bubblewrap, podman or QEMU has to be installed.
source "$(dirname "$0")/lib.sh"

command -v apt-get >/dev/null || fail "apt-get is needed for bubblewrap, podman, QEMU and a kernel"
if ! hash bwrap podman runc qemu-system-x86_64 2>/dev/null; then
	[ "$EUID" = 0 ] || fail "install bubblewrap, podman, runc and qemu-system-x86"
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends bubblewrap podman runc qemu-system-x86 >&2
fi

# The kernel is unpacked, not installed.
unpack_kernel() {
	(cd "$scratch" && apt-get download -qq "$1" && dpkg -x "$1"_*.deb "$live/kernel")
}
kernel=$(apt-cache depends linux-image-amd64 | awk '/Depends:/ { print $2; exit }')
[ -n "$kernel" ] || fail "apt does not know linux-image-amd64: run apt-get update"
once "$live/kernel" "$kernel" unpack_kernel "$kernel"

install native python=3.14 numpy pandas
export AGENTICA_LIVE_PYTHON=$live/native/bin/python3.14

# The image is that environment and this machine's C library, in a store of its own.
export AGENTICA_LIVE_CONTAINER=localhost/agentica-live CONTAINERS_STORAGE_CONF=$scratch/storage.conf CONTAINERS_CONF=$scratch/containers.conf
printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrunroot = "%s"\n' "$live/podman/store" "$live/podman/run" >"$CONTAINERS_STORAGE_CONF"
# runc, unlike crun, also works where cgroups are of both versions.
printf '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n[engine]\nruntime = "runc"\n' >"$CONTAINERS_CONF"
import_image() {
	local libc
	libc=$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')
	libc=${libc%/*}
	tar -C / -chf "$scratch/image.tar" lib64/ld-linux-x86-64.so.2 "${libc#/}"/lib{c.so.6,dl.so.2,m.so.6,pthread.so.0,rt.so.1,util.so.1}
	tar -C / -rf "$scratch/image.tar" --exclude '*.a' --exclude tests "${live#/}"/native/{bin,lib,share/zoneinfo}
	podman import --quiet "$scratch/image.tar" "$AGENTICA_LIVE_CONTAINER"
}
once "$live/podman" "image of $(cat "$live/native/.installed")" import_image

go build -o "$scratch/agentica" ./cmd/agentica
export AGENTICA_LIVE_MICROVM=$scratch/image
"$scratch/agentica" microvm -kernel "$live"/kernel/boot/vmlinuz-* -o "$AGENTICA_LIVE_MICROVM"

AGENTICA_WORKER_KEY=$(python3 -c 'import secrets; print(secrets.token_hex())')
AGENTICA_LIVE_WORKERS=127.0.0.1:$(free_port)
export AGENTICA_WORKER_KEY AGENTICA_LIVE_WORKERS
start worker "$scratch/agentica" worker -listen "$AGENTICA_LIVE_WORKERS"
await worker grep -q listening "$scratch/worker.log"

AGENTICA_LIVE_WORKER_PID=$(cat "$scratch/worker.pid") CI=true \
	nice go test ./sandbox -tags live -count 1 -timeout 30m -v -run TestTier "$@" | grep --line-buffered -v '^=== '
