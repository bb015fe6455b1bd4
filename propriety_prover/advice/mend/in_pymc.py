"""New priors for a PyMC model. It has no text, so they are put in the model as read, and given as lines to paste."""

import json
from collections.abc import Sequence

import sympy as sp

from ...model.factors import Factor, Law
from ...model.model import Model
from ...model.quantities import POSITIVE, REAL, Variable
from ...render.naming import priors_of
from .edits import CannotEdit, own_priors
from .offers import Offer


def changed(model: Model, offers: Sequence[Offer]) -> tuple[Model, list[str]]:
    """With the lines of a diff."""
    dropped, added, lines = [], [], []
    for offer in offers:
        variable, line = offer.variable, _line(offer)
        potentials = [f for f in own_priors(model, variable) if f.role == "other" and _is_log_flat(f, variable)]
        dropped += [_present_law(model, variable), *potentials]
        added += _factors(offer)
        lines += [f"-the Potential that adds -log({variable.name})" for _ in potentials] + [f"+{line}"]
    return model.changed(dropping=dropped, factors=added), lines


def _present_law(model: Model, variable: Variable) -> Factor:
    """All that the variable's own line puts in the kernel, since the new line replaces it."""
    priors = [factor for factor in priors_of(model, variable) if factor.role == "prior"]
    law = priors[0].law if len(priors) == 1 else None  # a second is a transform's constraint, such as an order
    if law is None or model.unknowns_in(priors[0]) != {variable.name}:
        raise CannotEdit
    if variable.shape and law.is_normalised:  # it may be the reader's own part of a variable such as LKJCholeskyCov
        raise CannotEdit
    return priors[0]


def _is_log_flat(factor: Factor, variable: Variable) -> bool:
    """Any other potential may be part of a likelihood, and stays."""
    entry = variable.entry(*(limit.symbol for limit in factor.plate)) if variable.shape else variable.symbol
    return factor.kernel == 1 / entry and factor.size == variable.size


def _factors(offer: Offer) -> list[Factor]:
    if offer.family == "HalfFlat":
        return []
    plate = offer.variable.plate
    law = Law(offer.family, offer.variable.entry(*(limit.symbol for limit in plate)), offer.numbers)
    return [Factor.of(law, plate, "prior")]


def _line(offer: Offer) -> str:
    variable = offer.variable
    name = variable.name.rpartition("::")[2]  # a named model adds its prefix itself
    call = offer.statement("pymc", json.dumps(name, ensure_ascii=False))
    if call is None or not (variable.domain in (REAL, POSITIVE) or offer.family == "Uniform"):
        raise CannotEdit
    if variable.shape:
        call = f"{call[:-1]}, shape={sp.Tuple(*variable.shape)})"
    return f"{name} = {call}" if name.isidentifier() else call
