#!/usr/bin/env bash
# Run the tests with the kernels built under AddressSanitizer and UBSan. Needs GCC on Linux.
# Usage: ci/sanitizers.sh [PYTEST_ARGUMENT...]
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

new_environment sanitized
# Python's own flags include -fwrapv, which would hide signed overflow.
sanitize="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
CFLAGS="$sanitize -fno-wrapv -fno-omit-frame-pointer" LDFLAGS="$sanitize" \
    pip install --quiet --editable ".[test]"

# libstdc++ is loaded too, or ASan cannot intercept the exceptions that matplotlib throws.
runtimes="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
# CPython leaves its own objects allocated at exit, so tests/pipelines looks for leaks instead.
# Chromium, which runs none of our code, hangs when it inherits ASan.
LD_PRELOAD=$runtimes ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
    UBSAN_OPTIONS=print_stacktrace=1 PYTHONMALLOC=malloc pytest --capture=sys \
    --deselect tests/report/test_pages.py::test_pages_render_within_wide_and_narrow_screens "$@"
