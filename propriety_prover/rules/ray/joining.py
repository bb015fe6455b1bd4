"""Multiplies out factors that make a row only together, such as a density and a normaliser on another line."""

from collections.abc import Collection
from dataclasses import replace

import sympy as sp

from ...maths.terms import Range, fresh_index
from ...model.factors import Factor
from ...model.model import Model


def joined(goal: Model, locations: Collection[str]) -> list[Factor]:
    """The same product, with one factor for those that have the same locations and the same range of rows."""
    groups: dict[object, list[Factor]] = {}
    for number, factor in enumerate(goal.factors):
        names = factor.names.intersection(locations)
        key = (names, factor.plate[0][1:]) if names and _has_one_index(factor) else number
        groups.setdefault(key, []).append(factor)
    return [group[0] if len(group) == 1 else _product(group, fresh_index(goal.names)) for group in groups.values()]


def _has_one_index(factor: Factor) -> bool:
    """Or is an exponential, whose further indices can be summed over."""
    is_summable = isinstance(factor.kernel, sp.exp) and not factor.support
    is_filled = all(limit.size.is_Integer and limit.size > 0 for limit in factor.plate)
    return len(factor.plate) == 1 or (len(factor.plate) > 1 and is_summable and is_filled)


def _product(group: list[Factor], index: sp.Symbol) -> Factor:
    kernel, support = sp.S.One, []
    for factor in group:
        row, *further = factor.plate
        whole = sp.exp(sp.Sum(factor.kernel.exp, *further[::-1])) if further else factor.kernel
        kernel *= whole.xreplace({row.symbol: index})
        support += [condition.xreplace({row.symbol: index}) for condition in factor.support]
    first = group[0]
    return replace(first.with_kernel(kernel), plate=(Range(index, *first.plate[0][1:]),), support=tuple(support))
