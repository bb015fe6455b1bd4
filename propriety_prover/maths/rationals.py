"""Exact arithmetic on columns of rationals: in int64 where nothing can overflow, and else on Python's integers."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np
import sympy as sp

from .arrays import Rationals

MOST_BITS = 1 << 14  # of a common denominator or a power, past which exact arithmetic is not worth its time


def largest_of(values: np.ndarray) -> int:
    return int(np.abs(values).max(initial=0))


def wide_enough(values: np.ndarray, bound: int) -> np.ndarray:
    return values if bound < 2**62 else values.astype(object)


def _aligned(*parts: Rationals) -> tuple[list[np.ndarray], int]:
    denominator = math.lcm(*(part.denominator for part in parts))
    bound = sum((largest_of(part.numerators) + 1) * (denominator // part.denominator) for part in parts)
    return [wide_enough(part.numerators, bound) * (denominator // part.denominator) for part in parts], denominator


def _joined(join: np.ufunc) -> Callable[..., Rationals]:
    def apply(*parts: Rationals) -> Rationals:
        numerators, denominator = _aligned(*parts)
        return Rationals(reduce(join, numerators), denominator)

    return apply


def _product(*parts: Rationals) -> Rationals:
    bound = math.prod(largest_of(part.numerators) + 1 for part in parts)
    numerators = reduce(np.multiply, (wide_enough(part.numerators, bound) for part in parts))
    return Rationals(numerators, math.prod(part.denominator for part in parts))


def _power(base: Rationals, exponent: Rationals) -> Rationals | None:
    powers = set(exponent.numerators.tolist()) or {0}
    if exponent.denominator != 1 or len(powers) != 1:
        return None
    power = powers.pop()
    numerators, denominator = base
    if power < 0:
        common = 1
        for value in set(numerators.tolist()):
            common = math.lcm(common, value)
            if common == 0 or common.bit_length() > MOST_BITS:
                return None
        numerators, denominator = common // wide_enough(numerators, common * denominator) * denominator, common
    largest = largest_of(numerators)
    if abs(power) * max(largest, denominator).bit_length() > 4 * MOST_BITS:
        return None
    return Rationals(wide_enough(numerators, largest ** abs(power)) ** abs(power), denominator ** abs(power))


def floor(value: Rationals) -> Rationals:
    return Rationals(wide_enough(*value) // value.denominator, 1)


RATIONAL_FUNCTIONS: dict[type, Callable[..., Rationals | None]] = {
    sp.Add: _joined(np.add),
    sp.Max: _joined(np.maximum),
    sp.Min: _joined(np.minimum),
    sp.Mul: _product,
    sp.Pow: _power,
    sp.Abs: lambda value: Rationals(np.abs(value.numerators), value.denominator),
    sp.floor: floor,
}
