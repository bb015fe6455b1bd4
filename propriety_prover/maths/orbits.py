"""Ranges that hold the state of a recurrence at every step."""

from collections.abc import Callable
from fractions import Fraction

from .intervals import INF, LINE, End, Interval

MOST_STEPS = 100  # that are followed one by one

Ranges = list[Interval]


def orbit(start: Ranges, image: Callable[[Ranges], Ranges], most_steps: End) -> Ranges:
    """`image` encloses one step, whichever it is."""
    kept = _invariant(start, image)
    if most_steps > MOST_STEPS or all(held.is_bounded for held in kept):
        return kept
    reached = start
    for _ in range(int(most_steps)):
        # Rounding through a ball keeps the ends short.
        steps = zip(reached, image(reached), kept, strict=True)
        reached = [Interval.of_ball((old | new).ball) & held for old, new, held in steps]
        if all(held in now for held, now in zip(kept, reached, strict=True)):
            break
    return reached


def _invariant(start: Ranges, image: Callable[[Ranges], Ranges]) -> Ranges:
    """Ranges that hold the start and that a step keeps, found by widening."""
    ranges = start
    for attempt in range(3 + 4 * len(start)):
        pairs = list(zip(ranges, image(ranges), strict=True))
        if all(new in held for held, new in pairs):
            return ranges
        ranges = [_widened(held, new) if attempt else held | new for held, new in pairs]
    return [LINE] * len(start)


def _widened(held: Interval, new: Interval) -> Interval:
    """An end that has moved goes on to 0, to 1 or to infinity."""
    both = held | new
    lower = both.ends[0] if both.lower in (held.lower, 0) else (Fraction(0) if both.lower > 0 else -INF, True)
    upper = both.ends[1] if both.upper in (held.upper, 1) else (Fraction(1) if both.upper < 1 else INF, True)
    return Interval(lower[0], upper[0], lower[1], upper[1])
