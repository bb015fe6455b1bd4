"""New priors for a PyMC model. It has no text, so they are put in the model as read, and given as lines to paste."""

import json
from collections.abc import Sequence

import sympy as sp

from ...model.factors import Factor, Law
from ...model.model import Model
from ...model.quantities import POSITIVE, REAL, Variable
from .edits import CannotEdit, own_priors
from .offers import Offer


def changed(model: Model, offers: Sequence[Offer]) -> tuple[Model, list[str]]:
    """With the lines of a diff."""
    dropped, added, lines = [], [], []
    for offer in offers:
        variable = offer.variable
        own = own_priors(model, variable)
        laws = [factor for factor in own if factor.role == "prior"]
        # A second factor is a transform's constraint, such as an order, which the new line would lose.
        if len(laws) > 1 or not all(factor.law for factor in laws) or _is_latent(model, variable):
            raise CannotEdit
        potentials = [factor for factor in own if factor.role == "other" and _is_log_flat(factor, variable)]
        dropped += [*laws, *potentials]
        added += _factors(offer)
        lines += [f"-the Potential that adds -log({variable.name})" for _ in potentials]
        lines.append(f"+{_line(offer)}")
    return model.changed(dropping=dropped, factors=added), lines


def _is_latent(model: Model, variable: Variable) -> bool:
    laws = (factor for factor in model.factors_on(variable.name) if factor.role == "prior")
    return any(f.law and f.law.outcome.has(variable.symbol) and len(model.unknowns_in(f)) > 1 for f in laws)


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
