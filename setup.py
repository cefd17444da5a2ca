"""Declare the Cython extensions: every .pyx file is one module."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Fused multiply-add would make results differ between CPUs.
FLAGS = (
    ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
)
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
# Cython's support code, which every module would otherwise compile and load for itself.
RUNTIME = Path("markovpat/_cython_runtime.c")
JOBS = os.cpu_count() or 1


class BuildAlsoInTree(build_ext):
    """Leave a copy of each module beside its source.

    Python started in the checkout imports this tree and not the installed package.
    """

    def run(self) -> None:
        super().run()
        if not self.inplace:
            self.copy_extensions_to_source()


def module_name(source: Path) -> str:
    return ".".join(source.with_suffix("").parts)


extensions = [
    Extension(
        module_name(source),
        [source.as_posix()],
        include_dirs=[source.parent.as_posix(), "markovpat"],
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
        extra_compile_args=FLAGS,
    )
    for source in [RUNTIME, *sorted(Path("markovpat").rglob("*.pyx"))]
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=module_name(RUNTIME),
        nthreads=JOBS,
    ),
    cmdclass={"build_ext": BuildAlsoInTree},
    options={"bdist_wheel": {"py_limited_api": "cp311"}, "build_ext": {"parallel": JOBS}},
)
