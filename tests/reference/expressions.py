"""Stan's distributions and functions, one to a line in stan/*.txt, and the points at which CmdStan's values are kept.

A line is an expression, or some statements, in the names of TYPES and COUNTS. It is taken at two inner points, and then
with each number in turn moved to other values, on and beyond the ends of the usual supports. The values of
stan/NAME.txt are in stan/NAME.json, which `benchmarks/stan_reference.py` writes.
"""

import json
import re
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "stan"
TABLES = sorted(FOLDER.glob("*.txt"))
REJECTED = "rejected"

TYPES = {
    **dict.fromkeys("xabc", "real"),
    **dict.fromkeys("vu", "vector[3]"),
    "A": "matrix[3, 3]",
    "B": "matrix[3, 2]",
    "p": "simplex[3]",
    "S": "cov_matrix[3]",
    "F": "cholesky_factor_cov[3]",
    "R": "corr_matrix[3]",
    "L": "cholesky_factor_corr[3]",
}
COUNTS = {"n": (-1, 0, 2, 4, 5), "m": (-1, 0, 1)}  # which are data, with their other values
OFF_ENDS = (-1.7, -0.4, 0.1, 2.3)
ON_ENDS = (0, 1)

# Every entry, position and kind of container gives its own sum.
WEIGHED = """functions {
  real weighed(matrix X) {
    real total = 0;
    for (i in 1:rows(X)) for (j in 1:cols(X)) total += (i + 3.5 * j * j) * X[i, j];
    return total;
  }
  real weighed(vector X) { return 2 * weighed(to_matrix(X)); }
  real weighed(row_vector X) { return 3 * weighed(to_matrix(X)); }
  real weighed(array[] real X) { return 5 * weighed(to_vector(X)); }
}
"""


def _inner_point(x, a, b, c):
    steps = np.sin(np.arange(1, 28) ** 2 * x).reshape(9, 3)
    factor = np.tril(steps[6:], -1) + np.diag(1 + steps[0] ** 2)
    unit_rows = factor / np.linalg.norm(factor, axis=1, keepdims=True)
    numbers = {"x": x, "a": a, "b": b, "c": c, "n": 1, "m": 4}
    plain = {"v": steps[0], "u": steps[1], "A": steps[2:5], "B": steps[4:7, :2]}
    matrices = {"F": factor, "S": factor @ factor.T, "L": unit_rows, "R": np.minimum(unit_rows @ unit_rows.T, 1)}
    return numbers | plain | matrices | {"p": np.array([a, c, 1 - a - c])}


INNER = (_inner_point(0.62, 0.3, 0.8, 0.45), _inner_point(0.71, 0.2, 0.9, 0.35))


def lines_of(table):
    return [line for line in table.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def recorded(table):
    """For each line, its values at `points(line)`."""
    return json.loads(table.with_suffix(".json").read_text("utf-8"))


def names_in(line):
    return [name for name in (*TYPES, *COUNTS) if re.search(rf"\b{name}\b", line)]


def settings(line):
    """The points, in groups. Each comes with the numbers that are data in it.

    An end has no measure for a parameter, so a number that is put on one becomes data.
    """
    names = names_in(line)
    reals = [name for name in names if TYPES.get(name) == "real"]
    counts = {name: INNER[0][name] for name in names if name in COUNTS}
    yield counts, [*INNER, *(INNER[0] | {name: value} for name in reals for value in OFF_ENDS)]
    moves = [{name: value} for name in counts for value in COUNTS[name]]
    for move in moves + [{name: value} for name in reals for value in ON_ENDS]:
        yield counts | move, [point | move for point in INNER]


def points(line):
    return [point for _, group in settings(line) for point in group]


def statement(line):
    return line if ";" in line else f"{line};" if "~" in line else f"target += {line};"
