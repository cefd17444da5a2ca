#!/usr/bin/env bash
# Fuzz each parser for ten minutes, guided by coverage, with the kernels under AddressSanitizer.
# Corpora, logs and findings are kept in build/fuzz/. Needs clang and its runtime libraries.
# Usage: [SECONDS_EACH=600] ci/fuzz.sh [PARSER...]
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

[ $# -gt 0 ] || set -- sequences patterns motifs priors models regions
new_environment fuzzing
CC=clang LDSHARED="clang -shared" CFLAGS="-fsanitize=address,fuzzer-no-link" \
    pip install --quiet --editable ".[bio]" atheris
runtime=$(python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so

failed=0
for parser in "$@"; do
    folder=$repository/build/fuzz/$parser
    mkdir -p "$folder"
    rm -f "$folder"/finding-*
    TIMEFORMAT="$parser: %0R s, CPU %0U s + %0S s"
    time LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
        python ci/fuzz.py "$parser" "$folder" -max_total_time="${SECONDS_EACH:-600}" \
        -timeout=60 -rss_limit_mb=3000 -print_final_stats=1 >"$folder/log" 2>&1 || failed=1
    grep number_of_executed_units "$folder/log" || tail "$folder/log"
    if compgen -G "$folder/finding-*"; then failed=1; fi
done
exit "$failed"
