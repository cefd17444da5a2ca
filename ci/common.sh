# shellcheck shell=bash
# Sourced by the scripts beside it, which all work on a temporary clone of the last commit.
set -euo pipefail

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "$repository" "$work/source"
cd "$work/source"

# new_environment NAME [PYTHON]: make a virtual environment and put it first on PATH.
new_environment() {
    "${2:-python3}" -m venv "$work/$1"
    PATH="$work/$1/bin:$PATH"
}

# requirements GROUP...: print those of "build", "run" or an extra, as pyproject.toml states them.
requirements() {
    python3 - "$@" <<'PYTHON'
import sys, tomllib

with open("pyproject.toml", "rb") as file:
    settings = tomllib.load(file)
groups = settings["project"]["optional-dependencies"]
groups.update(build=settings["build-system"]["requires"], run=settings["project"]["dependencies"])
for group in sys.argv[1:]:
    print(*(line for line in groups[group] if not line.startswith("markovpat")), sep="\n")
PYTHON
}
