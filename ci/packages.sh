#!/usr/bin/env bash
# Build and audit the sdist and the Linux wheel, then install each way and run the main job.
# Usage: ci/packages.sh [PYTHON...]   The interpreters to try the wheel on; python3 by default.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

new_environment tools
pip install --quiet build twine auditwheel patchelf abi3audit cibuildwheel
python -m build --outdir "$work/dist" . >"$work/build.log"  # The wheel is built from the sdist.
twine check --strict "$work"/dist/*
auditwheel repair --wheel-dir "$work/wheels" "$work"/dist/*.whl
abi3audit --strict --summary "$work"/wheels/*.whl
for platform in linux macos windows; do
    cibuildwheel --print-build-identifiers --platform "$platform" --archs all | xargs
done

# install_and_run PYTHON REQUIREMENT...
install_and_run() (
    cd "$work"
    rm -rf user
    new_environment user "$1"
    pip install --quiet "${@:2}"
    python source/ci/smoke.py source/examples
)

for python in "${@:-python3}"; do
    CC=false install_and_run "$python" --only-binary :all: "$work"/wheels/*.whl
done
install_and_run python3 "$work"/dist/*.tar.gz
install_and_run python3 "git+file://$work/source"

# As in the README: install from the checkout, then use the library without leaving it.
install_and_run python3 "$work/source"
"$work/user/bin/python" -c 'import markovpat as mp; mp.word_table("examples/ecoli-k12.fa.gz", 4)'
ls -l "$work/wheels" "$work"/dist/*.tar.gz
