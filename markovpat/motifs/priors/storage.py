"""Dirichlet mixtures as files: UCSC's ``.comp`` and MEME's ``.plib``.

Both are ``Key= value`` lines, with a ``Mixture=`` line for each component. In a ``.comp`` file
``Alpha=`` holds the sum of the pseudocounts and then the pseudocounts. In a ``.plib`` file it holds
proportions, and ``B=`` holds the sum.
"""

from __future__ import annotations

import math

import numpy as np

from markovpat.files import PathLike, open_output
from markovpat.motifs.formats.text import Line, read_lines, sections
from markovpat.motifs.priors.mixture import MIN_ALPHA, DirichletMixture


def read_mixture(path: PathLike) -> DirichletMixture:
    """Read either format."""
    lines = read_lines(path, "a Dirichlet mixture")
    header, components = sections(lines, (_key(line) == "mixture" for line in lines))
    if not components:
        raise lines[0].error("expected a Dirichlet mixture, but no line starts with Mixture=")
    if (stated := _find(header, "numdistr")) and _number(stated) != len(components):
        raise stated.error(f"expected {_number(stated):g} components, got {len(components)}")
    rows = [_pseudocounts(component) for component in components]
    for row, component in zip(rows, components, strict=True):
        if len(row) != len(rows[0]):
            raise component[0].error(f"expected {len(rows[0])} pseudocounts, got {len(row)}")
    alphas = np.array(rows)[:, _alphabetical(header, len(rows[0]))]
    with components[0][0].blamed():
        return DirichletMixture(alphas, [_number(component[0]) for component in components])


def write_mixture(mixture: DirichletMixture, path: PathLike) -> None:
    """Write the ``.comp`` format."""
    lines = [f"NumDistr= {len(mixture.weights)}"]
    for number, (weight, alphas) in enumerate(zip(mixture.weights, mixture.alphas, strict=True)):
        values = " ".join(f"{value:.10g}" for value in (alphas.sum(), *alphas))
        lines += ["", f"Number= {number}", f"Mixture= {weight:.10g}", f"Alpha= {values}"]
    with open_output(path) as file:
        file.write("\n".join([*lines, ""]).encode())


def _pseudocounts(component: list[Line]) -> list[float]:
    if not (line := _find(component, "alpha")):
        raise component[0].error("this component has no Alpha= line")
    if len(values := line.numbers(_fields(line))) < 2:
        raise line.unexpected("a number for each letter")
    if strength := _find(component, "b"):
        return [max(_number(strength) * value, MIN_ALPHA) for value in values]
    total, *alphas = values
    if not math.isclose(total, sum(alphas), rel_tol=0.01):
        raise line.error(
            f"expected the sum of the pseudocounts first, {sum(alphas):g}, got {total:g}"
        )
    if min(alphas) == 0:
        raise line.error("expected positive pseudocounts, got 0")
    return alphas


def _alphabetical(header: list[Line], size: int) -> list[int]:
    """Where each letter's value is. ``Alphabet=`` lists letters in MEME, but is a name at UCSC."""
    for key in ("order", "alphabet"):
        letters = "".join(_fields(line)).upper() if (line := _find(header, key)) else ""
        if len(set(letters)) == len(letters) == size:
            return sorted(range(size), key=letters.__getitem__)
    return list(range(size))


def _key(line: Line) -> str:
    return line.text.partition("=")[0].strip().lower()


def _fields(line: Line) -> list[str]:
    return line.text.partition("=")[2].split()


def _number(line: Line) -> float:
    return line.numbers(_fields(line), 1)[0]


def _find(lines: list[Line], key: str) -> Line | None:
    return next((line for line in lines if _key(line) == key), None)
