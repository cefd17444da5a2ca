#!/usr/bin/env bash
# Build and test with the lowest version that pyproject.toml allows of each requirement.
# Usage: ci/lowest-versions.sh [PYTEST_ARGUMENT...]
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

new_environment lowest
requirements build run plot bio test | sed 's/>=/==/' | tee "$work/lowest.txt" | xargs
pip install --quiet --requirement "$work/lowest.txt"
pip install --quiet --no-build-isolation --no-deps --editable .
pytest "$@"
