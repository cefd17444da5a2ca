#!/usr/bin/env bash
# Cross-compile for aarch64 Linux and run the tests under qemu.
# Needs Debian, root, and: apt-get install gcc-aarch64-linux-gnu qemu-user mmdebstrap
# Usage: ci/aarch64.sh [PYTEST_ARGUMENT...]
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

root=$work/root
shopt -s nullglob
cat /dev/null /etc/apt/sources.list.d/*.sources |
    mmdebstrap --quiet --variant=extract --architectures=arm64 \
        --include=python3,libpython3-dev,libstdc++6 "" "$root" -
version=$(basename "$(readlink "$root/usr/bin/python3")")

new_environment host
requirements build | pip install --quiet --requirement /dev/stdin
CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" \
    CPPFLAGS="-I$root/usr/include/$version -idirafter $root/usr/include" \
    python setup.py --quiet build_ext --inplace
# dnaio, an oracle for a few tests, has no aarch64 wheel.
requirements run plot bio test | grep -v dnaio | pip install --quiet --requirement /dev/stdin \
    --target "$work/packages" --python-version "${version#python}" --only-binary :all: \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64

# The wrapper passes itself off as the interpreter, so that child processes are emulated too.
mkdir "$work/bin"
cat >"$work/bin/python" <<WRAPPER
#!/bin/sh
export PYTHONHOME="$root/usr" PYTHONPATH="$work/source:$work/packages"
unset OPENBLAS_CORETYPE
exec qemu-aarch64 -cpu cortex-a72 -L "$root" -0 "\$0" "$root/usr/bin/$version" "\$@"
WRAPPER
printf '#!/bin/sh\nexec python -m markovpat "$@"\n' >"$work/bin/markovpat"
chmod +x "$work"/bin/*
PATH="$work/bin:$PATH"
python -c 'import platform; print("Running on", platform.machine())'
python -m pytest "$@"
