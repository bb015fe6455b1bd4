"""Names for long terms: the model's own definitions, and η for a linear predictor that has none.

Kernels hold every term in full. A name is put back wherever its value is found, at whatever index.
"""

from collections.abc import Iterator, Sequence

import sympy as sp

from ..maths.functions import Probability
from ..maths.terms import fresh_name, names_in, subterms
from ..model.model import Definition, Model

WORTH_A_NAME, WORTH_A_NEW_NAME = 3, 7  # operations
STEMS = ("eta", "zeta", "psi", "xi")


def definitions_of(model: Model) -> tuple[Definition, ...]:
    definitions = list(model.definitions)
    taken = set(model.names).union(*(names_in(definition.name) for definition in definitions))
    stem = next((stem for stem in STEMS if not any(name.startswith(stem) for name in taken)), "predictor")
    for factor in model.factors:
        law = factor.stated or factor.law
        if law is None or not factor.plate:
            continue
        for predictor in map(_without_link, law.arguments):
            if predictor.is_Add and _operations(abbreviated(predictor, definitions)) >= WORTH_A_NEW_NAME:
                taken.add(name := fresh_name(stem, taken))
                entry = sp.IndexedBase(sp.Symbol(name, real=True))[tuple(limit.symbol for limit in factor.plate)]
                definitions.append(Definition(entry, predictor, factor.plate))
    return tuple(definitions)


def _without_link(argument: sp.Basic) -> sp.Basic:
    return argument.args[-1] if isinstance(argument, Probability | sp.exp) else argument


def _operations(term: sp.Basic) -> int:
    if isinstance(term, sp.Indexed) or term.is_Atom:
        return 0
    return max(1, len(term.args) - 1) + sum(map(_operations, term.args))


def abbreviated(term: sp.Basic, definitions: Sequence[Definition]) -> sp.Basic:
    """The latest definition goes first, since its value may hold an earlier one."""
    for definition in reversed(definitions):
        if names_in(definition.value) - _indices(definition) <= names_in(term) and _is_worth_it(definition):
            for name, value in _instances(definition, term):
                term = _replaced(term, value, name)
    return term


def _indices(definition: Definition) -> set[str]:
    return {limit.symbol.name for limit in definition.plate}


def _is_worth_it(definition: Definition) -> bool:
    return not definition.value.is_number and _operations(definition.value) >= WORTH_A_NAME


def _instances(definition: Definition, term: sp.Basic) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The name and the value at each index at which the term might hold them."""
    indices = [limit.symbol for limit in definition.plate]
    if not indices:
        yield definition.name, definition.value
        return
    entries = sorted(definition.value.atoms(sp.Indexed), key=str)
    anchor = next((entry for entry in entries if set(indices) <= set(entry.indices)), None)
    if anchor is None:
        return
    for use in sorted((use for use in term.atoms(sp.Indexed) if use.base == anchor.base), key=str):
        moved = {index: use.indices[anchor.indices.index(index)] for index in indices}
        yield definition.name.xreplace(moved), definition.value.xreplace(moved)


def _replaced(term: sp.Basic, value: sp.Expr, name: sp.Expr) -> sp.Basic:
    """A sum is also found, with either sign, among the terms of a longer one."""
    if not value.is_Add:
        return term.xreplace({value: name})
    for sign in (1, -1):
        parts = {sign * part for part in value.args}
        totals = subterms(term, lambda node, parts=parts: node.is_Add and parts <= set(node.args))  # type: ignore[misc]
        term = term.xreplace({total: total - sign * value + sign * name for total in totals})
    return term
