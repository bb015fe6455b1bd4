"""Values at which to hold a verdict about symbolic constants, sizes or data against the oracle."""

from fractions import Fraction

import numpy as np
import sympy as sp

from propriety_prover.maths.functions import Rank

from .closed_forms import sample
from .geometry import rank

PROBES = 12


def probes(problem, decision, chance):
    """Data and constants: the problem's own, and then others. A verdict for almost all data gets ragged ones."""
    sketch, symbolic = problem.sketch, decision.model.symbolic
    is_generic = decision.scope == "almost_all_data" and "y" in symbolic and "y" in sketch.measurements
    constants = {name: value for name, value in sketch.constants.items() if name in symbolic}
    y = sketch.data.get("y")
    for _ in range(PROBES):
        yield {"y": _ragged(np.shape(y), chance) if is_generic else y} if "y" in symbolic else {}, constants
        constants = {name: Fraction(chance.randint(-8, 8), 2) for name in constants}
        if "n" in symbolic and problem.values:
            y = sample(chance, problem.values)
        elif "y" in symbolic:
            y = chance.choices(sketch.data["y"], k=len(y))


def _ragged(shape, chance):
    """Between 1 and 3, which every support holds."""
    if shape:
        return [_ragged(shape[1:], chance) for _ in range(shape[0])]
    return Fraction(chance.randrange(2**16 + 1, 3 * 2**16), 2**16)


def verdict_at(decision, data, constants):
    """What the decision claims there. It claims nothing outside its hypotheses, and both verdicts only by a bug."""
    model = decision.model
    values = constants | ({"n": len(data["y"])} if "n" in model.symbolic else {})
    point = {model.symbolic[name].symbol: sp.Rational(value) for name, value in values.items()}
    hypotheses = model.hypotheses()
    for joined in sp.Tuple(*hypotheses, decision.proper_if, decision.improper_if).atoms(Rank):
        point[joined] = sp.Integer(rank(np.hstack([data[str(matrix.label)] for matrix in joined.args]).tolist()))
    for value in np.ravel(data["y"]).tolist() if "y" in model.symbolic else ():
        hypotheses += model.symbolic["y"].domain.conditions(sp.Rational(value))
    if sp.And(*hypotheses).xreplace(point) != sp.true:
        return "undecided"
    conditions = {"proper": decision.proper_if, "improper": decision.improper_if}
    holding = [verdict for verdict, condition in conditions.items() if condition.xreplace(point) == sp.true]
    return "crash" if len(holding) == 2 else holding[0] if holding else "undecided"
