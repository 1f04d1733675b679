#!/bin/bash
# Unpack Debian's condor package, with its libraries, into a folder of its own. The system's packages stay as they are.
# Usage: unpack.sh SUITE FOLDER
set -euo pipefail
suite=$1 root=$2
[ -e "$root/unpacked" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir -p "$work"/{lists/partial,cache/archives/partial,empty} "$root"
touch "$work/status"

mirror=${DEBIAN_MIRROR:-$(
    cat /etc/apt/sources.list /etc/apt/sources.list.d/* 2>/dev/null |
        grep -v '^ *#' | grep -Eo '[a-z+]+://[^ ]+/debian/?( |$)' | head -n 1 || true
)}
if [ -z "$mirror" ]; then
    echo "No Debian mirror is among this system's apt sources. Name one in DEBIAN_MIRROR." >&2
    exit 1
fi
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
cat >"$work/apt.conf" <<CONF
Dir::Etc::sourcelist "$work/sources.list";
Dir::Etc::sourceparts "$work/empty";
Dir::State::status "$work/status";
Dir::State::lists "$work/lists";
Dir::Cache "$work/cache";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF

apt-get -qq -c "$work/apt.conf" update --error-on=any
apt-get -qq -c "$work/apt.conf" install -y --download-only --no-install-recommends \
    condor bash dash coreutils sed grep hostname perl-base tzdata util-linux libfaketime
for package in "$work"/cache/archives/*.deb; do
    dpkg-deb -x "$package" "$root"
done
touch "$root/unpacked"
