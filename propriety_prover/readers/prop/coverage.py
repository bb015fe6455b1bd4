"""Each entry of a parameter has exactly one prior, and each entry of a definition one value."""

from collections.abc import Sequence
from itertools import islice, permutations

import numpy as np
import sympy as sp

from ...maths.terms import Range, names_in
from ...model.model import Model
from ..limits import MAX_ENTRIES
from .parsing import Node
from .scope import Cover

_TRIAL_SIZES = (13, 17, 23, 211, 1013)  # stand for symbolic sizes, past the ends that ranges are written with

Sizes = dict[sp.Symbol, sp.Expr]


def check_cover(
    model: Model, name: str, shape: tuple[sp.Expr, ...], covers: Sequence[Cover], what: str, node: Node
) -> None:
    mend = f"Add one, as in {name} ~ Flat." if what == "prior" else "Add one, or mend the ranges."
    if not covers:
        raise node.error(f"{name} has no {what}.", mend)
    if len(covers) == 1 and _is_whole(covers[0], shape):
        return
    for sizes in _trial_sizes(model, shape, covers, node):
        _check_counts(model, name, shape, covers, what, sizes)


def _check_counts(
    model: Model, name: str, shape: tuple[sp.Expr, ...], covers: Sequence[Cover], what: str, sizes: Sizes
) -> None:
    concrete = tuple(int(size.xreplace(sizes)) for size in shape)
    counts = np.zeros(int(np.prod(concrete)), dtype=np.int64)

    def entry(place: int) -> str:
        return f"{name}[{', '.join(str(k + 1) for k in np.unravel_index(place, concrete))}]" if shape else name

    for cover in covers:
        rows = model.rows(tuple(Range(*(term.xreplace(sizes) for term in limit)) for limit in cover.plate))
        positions = sp.Tuple(*cover.positions).xreplace(sizes)
        if rows is None or not rows.knows(positions):
            raise cover.node.error(f"The entries that {cover.node} covers cannot be told.", "Use a plain index.")
        places = rows.places(sp.Indexed(name, *positions) if shape else sp.Symbol(name), concrete)
        counts += np.bincount(places, minlength=len(counts))
        if counts.max(initial=0) > 1:
            mend = "Keep one for each entry" + (
                "; two kernels can be multiplied in one p(...)." if what == "prior" else "."
            )
            raise cover.node.error(f"This gives {entry(int(counts.argmax()))} a second {what}.", mend)
    if not counts.all():
        raise covers[0].node.error(f"{entry(int(counts.argmin()))} has no {what}.", "Add one, or mend the ranges.")


def _is_whole(cover: Cover, shape: tuple[sp.Expr, ...]) -> bool:
    ranges = {Range(position, sp.S.One, size) for position, size in zip(cover.positions, shape, strict=True)}
    return ranges == set(cover.plate) and len(ranges) == len(shape)


def _trial_sizes(model: Model, shape: tuple[sp.Expr, ...], covers: Sequence[Cover], node: Node) -> list[Sizes]:
    """A small and a large choice, since a written range may happen to end at one."""
    terms = [term for cover in covers for term in (*cover.positions, *(limit.size for limit in cover.plate))]
    names = names_in(sp.Tuple(*shape, *terms))
    symbols = [known.symbol for name, known in model.symbolic.items() if name in names and not known.shape]
    allowed = []
    for values in islice(permutations(map(sp.Integer, _TRIAL_SIZES), len(symbols)), 200):
        sizes = dict(zip(symbols, values, strict=True))
        is_allowed = all(one.xreplace(sizes) is not sp.false for one in model.hypotheses())
        if is_allowed and sp.Mul(*shape).xreplace(sizes) <= MAX_ENTRIES:
            allowed.append(sizes)
    if not allowed:
        raise node.error(f"Whether every entry of {node} is covered cannot be told.", "Give the sizes with --set.")
    return allowed if len(allowed) == 1 else [allowed[0], allowed[-1]]
