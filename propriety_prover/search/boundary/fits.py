"""Where the linear forms of a kernel vanish: exact fits to many rows, and directions that none of the forms sees."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import sympy as sp
from sympy.polys.matrices import DomainMatrix

from ...maths.arrays import Array
from ...maths.functions import Opaque
from ...maths.polynomials import affine_in
from ...maths.rows import Rows
from ...maths.terms import entries_of, mentions, name_of, subterms
from ...model.model import Model
from ...model.quantities import REAL, Variable
from .moves import COLLAPSES, Move

MOST_ENTRIES = 40
MOST_ROWS = 120  # that are sampled from one form
TRIALS = 40
MOST_FITS = 2


@dataclass(frozen=True)
class Forms:
    """Each row has a coefficient for each entry of the variables, and last its constant."""

    variables: tuple[Variable, ...]
    rows: list[list[sp.Rational]]

    @staticmethod
    def of(goal: Model, variables: tuple[Variable, ...]) -> "Forms":
        names = [variable.name for variable in variables]
        rows: list[list[sp.Rational]] = []
        for factor in goal.factors_on(*names):
            if (plate := goal.rows(factor.plate)) is None or factor.kernel.has(sp.Piecewise, Opaque):
                continue
            sample = plate.take(np.unique(np.linspace(0, plate.count - 1, min(plate.count, MOST_ROWS)).astype(int)))
            for form in _forms_in(factor.kernel, names):
                rows += _coefficients(_known_part(form, goal, names), sample, variables)
        return Forms(variables, rows)

    def by_variable(self, vector: list[sp.Expr]) -> Iterator[tuple[Variable, tuple[sp.Expr, ...]]]:
        stops = list(accumulate(int(variable.size) for variable in self.variables))
        for variable, stop in zip(self.variables, stops, strict=True):
            yield variable, tuple(vector[stop - int(variable.size) : stop])


def _forms_in(kernel: sp.Expr, names: list[str]) -> list[sp.Expr]:
    return subterms(kernel, lambda node: _degree(node, names) == 1 and not node.is_Mul)


def _degree(term: sp.Basic, names: list[str]) -> int:
    """0 or 1 if the term is affine in the named unknowns, and more if not."""
    if not mentions(term, names):
        return 0
    if isinstance(term, sp.Symbol | sp.Indexed):
        return 1
    if isinstance(term, sp.Sum):
        return _degree(term.function, names)
    return (
        (max if term.is_Add else sum)(_degree(part, names) for part in term.args) if term.is_Add or term.is_Mul else 2
    )


def _known_part(form: sp.Expr, goal: Model, names: list[str]) -> sp.Expr:
    """Without the summands in other unknowns, and in symbolic data."""
    others = (goal.unknowns.keys() | goal.symbolic.keys()) - set(names)
    return sp.Add(*(part for part in sp.Add.make_args(form) if not mentions(part, others)))


def _coefficients(form: sp.Expr, rows: Rows, variables: tuple[Variable, ...]) -> list[list[sp.Rational]]:
    sizes = [int(variable.size) for variable in variables]
    columns = []
    for unit in np.eye(sum(sizes) + 1, sum(sizes)):
        parts = zip(variables, np.split(unit, np.cumsum(sizes)[:-1]), strict=True)
        arrays = {v.name: Array(part.reshape(tuple(map(int, v.shape)))) for v, part in parts}
        placed = Rows(rows.indices, {**rows.arrays, **arrays}, rows.count)
        if not placed.knows(form) or (exact := placed.rationals(form)) is None:
            return []
        columns.append([sp.Rational(int(value), exact.denominator) for value in exact.numerators])
    return [[*(value - row[-1] for value in row[:-1]), row[-1]] for row in zip(*columns, strict=True)]


def _locations(variables: list[Variable]) -> tuple[Variable, ...]:
    """The smallest that fit."""
    plain = sorted((v for v in variables if v.is_plain and v.size.is_Integer and v.size), key=lambda v: v.size)
    totals = accumulate(variable.size for variable in plain)
    return tuple(variable for variable, total in zip(plain, totals, strict=True) if total <= MOST_ENTRIES)


def collapses(goal: Model) -> Iterator[tuple[Move, ...]]:
    """The locations close in on a point at which as many forms vanish as a few seeded trials find."""
    forms = Forms.of(goal, _locations([variable for variable in goal.variables if variable.domain == REAL]))
    if not forms.rows:
        return
    table, order = np.array(forms.rows, dtype=float), np.random.default_rng(0)
    found: dict[tuple[int, ...], list[int]] = {}
    for _ in range(TRIALS):
        basis = _independent(table[:, :-1], order.permutation(len(table)))
        point = np.linalg.lstsq(table[basis, :-1], -table[basis, -1])[0]
        misfit = np.abs(table @ [*point, 1]) / (1e-300 + np.abs(table) @ np.abs([*point, 1]) + np.abs(point).max())
        found.setdefault(tuple(np.flatnonzero(misfit < 1e-10)), basis)
    for fitted in sorted(found, key=len, reverse=True)[:MOST_FITS]:
        solutions = (vector for vector in _null_space([forms.rows[k] for k in found[fitted]]) if vector[-1])
        if solution := next(solutions, None):
            origins = list(forms.by_variable([value / solution[-1] for value in solution]))
            yield from (tuple(Move(variable, at, -power) for variable, at in origins) for power in COLLAPSES)


def _independent(table: np.ndarray, order: np.ndarray) -> list[int]:
    rest, chosen = table[order], []
    while len(live := np.flatnonzero(np.abs(rest).max(axis=1) > 1e-9 * np.abs(table[order]).max(axis=1))):
        row = rest[live[0]] / np.abs(rest[live[0]]).max()  # or its square might overflow
        rest = rest - np.outer(rest @ row, row) / (row @ row)
        chosen.append(int(order[live[0]]))
        if len(chosen) == table.shape[1]:
            break
    return chosen


def _null_space(rows: list[list[sp.Rational]]) -> list[list[sp.Expr]]:
    return DomainMatrix.from_Matrix(sp.Matrix(rows)).to_field().nullspace().to_Matrix().tolist() if rows else []


def blind_directions(goal: Model, suspects: list[Variable]) -> Iterator[list[tuple[Variable, tuple[sp.Expr, ...]]]]:
    """The moving part of a vector along which no form in these variables changes."""
    forms = Forms.of(goal, _locations([variable for variable in suspects if variable.domain == REAL]))
    table = np.array([row[:-1] for row in forms.rows], dtype=float)
    basis = _independent(table, np.arange(len(table))) if forms.rows else []
    for vector in _null_space([forms.rows[k][:-1] for k in basis])[:MOST_FITS]:
        yield [(variable, part) for variable, part in forms.by_variable(vector) if any(part)]


def common_shifts(goal: Model) -> Iterator[list[tuple[Variable, tuple[sp.Expr, ...]]]]:
    """Directions that no form sees, on which all the entries of an array move alike. The sizes do not matter."""
    variables = [variable for variable in goal.variables if variable.is_plain and variable.domain == REAL]
    names = [variable.name for variable in variables]
    rows: dict[tuple[sp.Expr, ...], None] = {}
    for form in (form for factor in goal.factors_on(*names) for form in _forms_in(factor.kernel, names)):
        level = form.xreplace({entry: goal.unknowns[name_of(entry)].symbol for entry in entries_of(form, names)})
        slopes = [(affine_in(level, v.symbol) or (sp.S.One,))[0].as_coefficients_dict() for v in variables]
        rows |= dict.fromkeys(tuple(slope.get(key, sp.S.Zero) for slope in slopes) for some in slopes for key in some)
    for vector in _null_space(list(map(list, rows)))[:MOST_FITS]:
        yield [(variable, (step,)) for variable, step in zip(variables, vector, strict=True) if step]
