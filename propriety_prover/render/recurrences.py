"""The equations behind a recurrence or a differential equation, of which a formula shows only the state's letter."""

from collections.abc import Iterator

import sympy as sp

from ..maths.functions import Flow, Fold
from ..model.model import Model
from .document import Equation, Math
from .naming import rows_of


def equations_of_states(model: Model) -> Iterator[Equation]:
    terms = sp.Tuple(*(factor.kernel for factor in model.factors if factor.kernel.has(Fold, Flow)))
    nodes = list(sp.preorder_traversal(terms))
    recurrences = {(*node.args[:3], node.args[3][:2]): node for node in nodes if isinstance(node, Fold)}
    for recurrence in recurrences.values():
        yield from _recurrence(recurrence, rows_of(recurrence, model.quantities))
    for system in dict.fromkeys(node.args[:3] for node in nodes if isinstance(node, Flow)):
        yield from _flow(*system)


def _recurrence(recurrence: Fold, rows: list[sp.Symbol]) -> Iterator[Equation]:
    state, start, step, (t, first, _), _ = recurrence.args

    def at(symbol: sp.Symbol, time: sp.Expr) -> sp.Expr:
        return sp.IndexedBase(symbol)[(*rows, time)]

    previous = {symbol: at(symbol, t - 1) for symbol in state}
    for symbol, at_start, after in zip(state, start, step, strict=True):
        yield Equation(at(symbol, first - 1), "=", at_start, end=",")
        note = Math(r"@t \ge @first", t=t, first=first)
        yield Equation(at(symbol, t), "=", after.xreplace(previous), note=note, end=",")


def _flow(state: sp.Tuple, start: sp.Tuple, field: sp.Tuple) -> Iterator[Equation]:
    for symbol, at_start, rate in zip(state, start, field, strict=True):
        yield Equation(Math("@x(0)", x=symbol), "=", at_start, end=",")
        yield Equation(Math(r"d@x/dt", x=symbol), "=", rate, end=",")
