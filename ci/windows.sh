#!/usr/bin/env bash
# Cross-compile for Windows, where `long` has 32 bits, and run the tests under Wine.
# Needs micromamba, and: apt-get install gcc-mingw-w64-x86-64 wine wine64
# Usage: ci/windows.sh [PYTEST_ARGUMENT...]
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

root=$work/root
micromamba create --quiet --yes --prefix "$root" --platform win-64 --channel conda-forge python=3.11

new_environment host
requirements build | pip install --quiet --requirement /dev/stdin
# The warnings made errors here are extensions of GCC that MSVC refuses.
CC=x86_64-w64-mingw32-gcc LDSHARED="x86_64-w64-mingw32-gcc -shared -static-libgcc" \
    CPPFLAGS="-I$root/include -DMS_WIN64 -Werror=vla -Werror=pointer-arith" \
    python setup.py --quiet build_ext --inplace --library-dirs "$root/libs" --libraries python3
find markovpat -name '*.abi3.so' | while read -r module; do
    mv "$module" "${module%.abi3.so}.pyd"
done
# pip judges markers by the host, so it misses the two packages that only Windows needs.
# polars does not load under Wine 8.
requirements run plot bio test | grep -v polars |
    pip install --quiet --requirement /dev/stdin colorama tzdata \
    --target "$root/Lib/site-packages" --python-version 3.11 --only-binary :all: --platform win_amd64

# NumPy needs Microsoft's C library, which comes with this Python, in place of Wine's.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b"
export PYTHONPATH="Z:$work/source" MPLBACKEND=agg
# A child of multiprocessing often hangs in Wine as it starts, so tests that need one are left out.
wine "$root/python.exe" -m pytest --capture=sys --ignore tests/pipelines/test_cluster.py \
    -k "not executor and not daemonic and not seed_alone" "$@" 2>&1 </dev/null | cat
