"""The multivariate normal laws whose matrix is diagonal."""

from collections.abc import Iterator

import sympy as sp

from ...maths.functions import Grid
from ...model.matrices import written
from ...model.model import Model
from ...proof.inference import Witness
from .normals import normals


def witnesses(goal: Model) -> Iterator[Witness]:
    if positions := [position for position, normal in normals(goal) if _is_diagonal(goal, normal.matrix)]:
        yield {"factors": positions, "correlations": []}


def _is_diagonal(goal: Model, grid: Grid) -> bool:
    if grid.shape[0] != 1 and grid.at(2, 1).has(sp.exp):  # a kernel, which is slow to write out
        return False
    matrix = written(goal, grid)
    return matrix is not None and all(row == column for row, column in matrix.todok())
