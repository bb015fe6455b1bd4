"""Every law whose shape has a bound from above."""

from collections.abc import Iterator

from ...model.facts import Facts
from ...model.model import Model
from ...proof.inference import Witness
from ...rules.bounds.comparisons import compared
from ...rules.bounds.envelopes import ABOVE
from .mixture import is_mixture


def witnesses(goal: Model) -> Iterator[Witness]:
    positions = [
        k
        for k, factor in enumerate(goal.factors)
        if (factor.law or is_mixture(goal, factor)) and compared(factor, Facts.of(goal, factor.plate), ABOVE)
    ]
    if positions:
        yield {"factors": positions}
