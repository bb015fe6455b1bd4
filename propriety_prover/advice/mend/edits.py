"""What the editors of the three languages share."""

from collections.abc import Iterable
from typing import NamedTuple

from ...model.factors import Factor
from ...model.model import Model
from ...model.quantities import Variable


class CannotEdit(Exception):
    """The prior is written in a way that cannot be replaced on its own."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def own_priors(model: Model, variable: Variable) -> list[Factor]:
    """The factors that hold the parameter alone and are no likelihood."""
    alone = (factor for factor in model.factors_on(variable.name) if model.unknowns_in(factor) == {variable.name})
    return [factor for factor in alone if factor.role != "likelihood"]


def edited(text: str, edits: Iterable[Edit]) -> str:
    """A line that is left blank goes too."""
    for start, end, new in sorted(set(edits), reverse=True):
        line_start, line_end = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", end) + 1
        if not new and not (text[line_start:start] + text[end:line_end]).strip():
            start, end = line_start, line_end
        text = text[:start] + new + text[end:]
    return text
