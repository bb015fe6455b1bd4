"""Signs that show only after algebra: terms that cancel, and the gap between two means."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from ...maths.rows import Rows, written_out, written_size
from ...maths.terms import plate_of, subterms
from ...model.facts import Facts
from ...model.prover import Signs

MOST_WRITTEN = 60  # terms of the sums that are written out


class ByMeans(NamedTuple):
    """The signs of a term where some values are not all equal, and where they are. `spread` is 0 in the second case."""

    unequal: Signs
    equal: Signs
    spread: sp.Expr


def by_algebra(facts: Facts, term: sp.Expr) -> Iterator[Signs]:
    yield facts.signs(_opened(term), effort=0)
    yield facts.signs(term)
    if (plain := with_data(facts, term)) is not None and plain != term:
        yield facts.signs(_opened(plain), effort=1)


def with_data(facts: Facts, term: sp.Expr) -> sp.Expr | None:
    """With its sums written out and exact data written in, if those are few."""
    size, arrays = written_size(term), facts.model.arrays
    if not size.is_Integer or size > MOST_WRITTEN or Rows({}, arrays).rounded_in(term):
        return None
    plain = written_out(term, arrays)
    return None if plain.has(sp.nan, sp.zoo) else plain


def by_means(facts: Facts, term: sp.Expr) -> Iterator[ByMeans]:
    """The mean of logarithms is below the logarithm of the mean, unless all the values are equal."""
    sums = [total for total in _sums(term) if len(total.limits) == 1]
    for logs in (total for total in sums if isinstance(total.function, sp.log)):
        value, (limit,) = logs.function.args[0], plate_of(logs)
        plain = [total for total in sums if _renamed(total, limit.symbol) == sp.Sum(value, limit)]
        if not plain or not facts.is_positive(limit.size) or not facts.inside(logs).is_positive(value):
            continue
        gap, mean = sp.Dummy(positive=True), sp.Dummy(positive=True)
        images = dict.fromkeys(plain, limit.size * mean) | {logs: limit.size * sp.log(mean) - gap}
        rewritten = _opened(term.xreplace(images))
        average = _renamed(plain[0], sp.Dummy(integer=True)) / limit.size
        spread = sp.Sum((value - average) ** 2, limit)
        yield ByMeans(facts.signs(rewritten), facts.signs(rewritten.xreplace({gap: 0})), spread)


def _opened(term: sp.Expr) -> sp.Expr:
    """Multiplied out, but for the insides of sums."""
    sums = {node: sp.Dummy(real=True, positive=node.is_positive) for node in _sums(term)}
    plain = sp.expand(sp.expand_log(term.xreplace(sums), factor=True))
    return plain.xreplace({dummy: node for node, dummy in sums.items()})


def _sums(term: sp.Expr) -> list[sp.Basic]:
    return subterms(term, lambda node: isinstance(node, sp.Sum))


def _renamed(total: sp.Sum, index: sp.Symbol) -> sp.Sum:
    return total.xreplace({total.variables[0]: index})
