"""What a reader would call the parts of a model. Both the terminal's lines and the documents use it."""

import sympy as sp

from ..maths.functions import Grid
from ..model.factors import Factor
from ..model.model import Model
from ..model.quantities import Known, Variable

MANIFOLDS = {
    "simplex": "simplices", "unit_vector": "unit vectors", "correlation": "correlation matrices",
    "covariance": "covariance matrices", "correlation_factor": "correlation factors",
    "covariance_factor": "covariance factors",
}  # fmt: skip


def whole(term: sp.Basic) -> sp.Basic:
    """An array by its name, where a Grid only lists its entries."""
    entry = term.args[0] if isinstance(term, Grid) else None
    is_plain = isinstance(entry, sp.Indexed) and list(entry.indices) == [limit[0] for limit in term.limits]
    return entry.base if entry is not None and is_plain else term


def priors_of(model: Model, variable: Variable) -> list[Factor]:
    """The laws of the parameter itself, and the hand-written factors that hold it and are no likelihood."""
    return [
        factor
        for factor in model.factors_on(variable.name)
        if factor.role != "likelihood" and (not factor.law or variable.name in model.unknowns_in(factor.law.outcome))
    ]


def data_of(model: Model) -> tuple[list[Known], list[Known]]:
    """The data that the user gave, and the columns that a reader derived from them, which have no place."""
    data = [known for known in model.knowns if known.is_data]
    has_places = any(known.place for known in data)
    derived = [known for known in data if has_places and known.place is None]
    return [known for known in data if known.place or not has_places], derived
