"""Whether a term is 0 only on a null set of the unknowns.

A real analytic function on a box is either 0 throughout or 0 on a null set, so one point tells the two apart.
"""

import numpy as np
import sympy as sp

from ..maths.arrays import Array
from ..maths.balls import Balls
from ..maths.functions import InvLogit, Phi
from ..maths.rows import Rows
from ..maths.terms import name_of, names_in
from .facts import Facts
from .quantities import Variable

_ANALYTIC = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, Phi, InvLogit)
_ANALYTIC_IF_POSITIVE = (sp.Pow, sp.log, sp.gamma, sp.loggamma)  # in the first argument


def is_rarely_zero(facts: Facts, term: sp.Expr) -> bool:
    """On every row. False means only "not proved"."""
    if 0 not in facts.signs(term, effort=0):
        return True
    if term.is_Mul:
        return all(is_rarely_zero(facts, part) for part in term.args)
    if isinstance(term, sp.Pow | sp.Abs | sp.sign):
        return is_rarely_zero(facts, term.args[0])
    return (_is_analytic(facts, term) and _is_nonzero_somewhere(facts, term)) or 0 not in facts.signs(term)


def _is_analytic(facts: Facts, term: sp.Basic) -> bool:
    unknowns_in = facts.model.unknowns_in
    if not unknowns_in(term):
        return True
    if isinstance(term, sp.Symbol | sp.Indexed):
        is_fixed = not any(map(unknowns_in, getattr(term, "indices", ())))
        return is_fixed and facts.model.unknowns[name_of(term)].is_plain
    if isinstance(term, sp.Sum | sp.Product):
        return not unknowns_in(sp.Tuple(*term.limits)) and _is_analytic(facts.inside(term), term.function)
    if isinstance(term, sp.Piecewise):
        return all(not unknowns_in(condition) and _is_analytic(facts, piece) for piece, condition in term.args)
    is_smooth = (
        isinstance(term, _ANALYTIC)
        or (term.is_Pow and term.exp.is_Integer and term.exp > 0)
        or (isinstance(term, _ANALYTIC_IF_POSITIVE) and facts.is_positive(term.args[0]))
    )
    return is_smooth and all(_is_analytic(facts, part) for part in term.args)


def _is_nonzero_somewhere(facts: Facts, term: sp.Expr) -> bool:
    model, rows, noise = facts.model, facts.rows, np.random.default_rng(0)
    variables = [model.unknowns[name] for name in sorted(model.unknowns_in(term))]
    if rows is None or any(names_in(sp.Tuple(*one.shape, one.domain.lower, one.domain.upper)) for one in variables):
        return False
    point = {variable.name: _inner_values(variable, noise) for variable in variables}
    signs = Balls(Rows(rows.indices, {**rows.arrays, **point}, rows.count)).signs(term)
    return bool(np.all(np.abs(signs) == 1))


def _inner_values(variable: Variable, noise: np.random.Generator) -> Array:
    lower, upper = float(variable.domain.lower), float(variable.domain.upper)
    first = lower if np.isfinite(lower) else min(upper - 1, 0)
    last = upper if np.isfinite(upper) else first + 1
    return Array(np.asarray(noise.uniform(first, last, tuple(map(int, variable.shape)))))
