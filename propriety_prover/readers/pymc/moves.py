"""Operations that only move entries about: indexing, joining, reshaping, broadcasting.

None is imitated. Each is run on tickets, one number for each entry of its operands, and where the tickets land tells
which entry each position of the result holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import sympy as sp

from .tensors import Tensor, Workspace


@dataclass(frozen=True)
class Moved(Tensor):
    """It remembers where its entries came from, so that a chain of moves comes to one."""

    sources: tuple[Tensor, ...] = ()
    landed: np.ndarray | None = None


def tickets(operands: Sequence[Tensor]) -> tuple[list[Tensor], list[np.ndarray]]:
    """The tensors whose entries the operands hold, and the operands as tickets for those entries."""
    sources: list[Tensor] = []
    given = []
    for operand in operands:
        start = _starts(sources)[-1]
        if isinstance(operand, Moved) and operand.landed is not None:
            own, held = operand.sources, operand.landed
        else:
            own, held = (operand,), np.arange(_starts([operand])[-1]).reshape(operand.shape)
        sources += own
        given.append(np.asarray(start + held, dtype=float))
    return sources, given


def _starts(sources: Sequence[Tensor]) -> list[int]:
    return list(accumulate((int(np.prod(source.shape)) for source in sources), initial=0))


def moved(space: Workspace, sources: Sequence[Tensor], landed: np.ndarray) -> Tensor:
    starts, landed = _starts(sources), np.asarray(landed).astype(np.int64)
    owners = np.searchsorted(starts, landed, side="right") - 1

    def entry(*positions: sp.Expr) -> sp.Expr:
        fixed = tuple(int(at) - 1 if at.is_Integer else slice(None) for at in positions)
        free = [at for at in positions if not at.is_Integer]
        here, whose = np.asarray(landed[fixed]), np.asarray(owners[fixed])
        used = np.unique(whose).tolist() or [0]
        choice = _position(space, np.searchsorted(used, whose), whose >= 0, free)
        pieces = []
        for number, k in enumerate(used, 1):
            mask, shape = whose == k, sources[k].shape
            places = np.unravel_index(np.where(mask, here - starts[k], 0), shape) if shape else ()
            is_chosen = sp.Eq(choice, number)
            with space.only_if(is_chosen):
                term = sources[k].entry(*(_position(space, place, mask, free) for place in places))
            pieces.append((term, is_chosen if k != used[-1] else sp.true))
        return sp.Piecewise(*pieces)

    return Moved(landed.shape, entry, None, tuple(sources), landed)


def _position(space: Workspace, places: np.ndarray, mask: np.ndarray, free: Sequence[sp.Expr]) -> sp.Expr:
    """A term for places + 1 on the mask: a number, an index with a shift, or an entry of a column of positions."""
    column, varying = np.where(mask, places, -1), list(free)
    for axis in reversed(range(column.ndim)):
        shared = column.max(axis=axis, initial=-1, keepdims=True)
        if np.all((column == shared) | (column < 0)):
            column = shared.squeeze(axis)
            del varying[axis]
    if len(varying) == 1 and column.min() >= 0 and np.ptp(column - np.arange(column.size)) == 0:
        return varying[0] + int(column[0])
    return space.constant(np.maximum(column, 0) + 1).entry(*varying)
