"""Certificates with one field changed. The checker must refuse each, unless its claim is true of its model."""

import json
import random
from fractions import Fraction

from propriety_prover.budget import OutOfTime
from propriety_prover.certificate.checking import Refused, verify
from propriety_prover.certificate.writing import certificate
from propriety_prover.model.source import InputError
from propriety_prover.proof.verdict import described
from propriety_prover.readers.inputs import Inputs

from .problems import problem_of
from .sketch import decimal
from .trials import DECIDED, Outcome, answer, cpu_budget
from .writers import to_prop

ODD_VALUES = [0, 1, -1, 2, 10**6, "0", "1", "-1", "1/2", "oo", "-oo", "nan", "", [], {}, None, True, 0.5]


def forgeries(seed, seconds):
    """The honest certificate of the seed's problem, and then each change to it."""
    problem, chance = problem_of(seed), random.Random(f"forgery {seed}")
    sketch = problem.sketch
    given = [name for name in sketch.data if name not in (*sketch.positions, *sketch.matrices)]
    text, data = to_prop(sketch, symbolic=given), {name: list(map(float, sketch.data[name])) for name in given}
    inputs = Inputs.of(text, data, {name: decimal(value) for name, value in sketch.constants.items()})
    found = answer(text, seconds=seconds, read=inputs.read)
    if found.verdict not in DECIDED:
        return
    honest = certificate(found.decision, inputs)
    outcome = _checked("honest", json.loads(honest), problem, seconds)
    yield outcome._replace(end="rejected") if outcome.end == "refused" else outcome
    for form, changes in CHANGES.items():
        stored = json.loads(honest)
        if all(change(stored, problem, chance) for change in changes) and stored != json.loads(honest):
            yield _checked(form, stored, problem, seconds)


def _checked(form, stored, problem, seconds):
    text = json.dumps(stored)
    try:
        with cpu_budget(seconds):
            verdict = verify(text).verdict
    except (Refused, InputError) as refusal:
        return Outcome(form, "refused", text, str(refusal))
    except OutOfTime:
        return Outcome(form, "slow", text)
    except Exception as crash:
        return Outcome(form, "crash", text, described(crash))
    truth = _truth(stored, problem)
    end = "unchecked" if truth is None else "right" if verdict == truth else "wrong"
    return Outcome(form, end, text, f"{verdict}, for {truth}")


def _truth(stored, problem):
    data = {name: list(map(Fraction, column["values"])) for name, column in stored["model"]["data"].items()}
    return problem.truth(data, {name: Fraction(value) for name, value in stored["model"]["constants"].items()})


def _verdict(stored, *_):
    stored["verdict"] = "improper" if stored["verdict"] == "proper" else "proper"
    stored["positive"] = stored["positive"] or {}
    return True


def _across_a_threshold(stored, problem, options):
    """Makes the first change that makes the claim false, or else the last."""
    for fields, key, value in options:
        old, fields[key] = fields[key], value
        if _truth(stored, problem) != stored["verdict"] or value is options[-1][2]:
            return True
        fields[key] = old
    return False


def _exponent(stored, problem, chance):
    constants = stored["model"]["constants"]
    steps = [Fraction(sign, size) for size in (100, 2) for sign in (1, -1)]
    options = [(constants, name, str(Fraction(value) + step)) for step in steps for name, value in constants.items()]
    return _across_a_threshold(stored, problem, options)


def _datum(stored, problem, chance):
    """To another value of its column, which keeps it in the support and makes or breaks ties."""
    columns = [column["values"] for column in stored["model"]["data"].values()]
    options = [(v, row, new) for v in columns for row in range(len(v)) for new in sorted({*v, "1"} - {v[row]})]
    return _across_a_threshold(stored, problem, chance.sample(options, min(len(options), 6)))


def _places(value):
    """Each container inside a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _steps(stored):
    return [
        (steps, key) for steps, key in _places(stored["proof"]) if isinstance(steps[key], dict) and "rule" in steps[key]
    ]


def _witness(stored, _, chance):
    places = [place for steps, key in _steps(stored) for place in _places(steps[key]["witness"])]
    if not places:
        return False
    fields, key = chance.choice(places)
    move = chance.choice(["odd", "borrowed", "dropped", "doubled"])
    if move == "dropped":
        del fields[key]
    elif move == "doubled" and isinstance(fields, list):
        fields.append(fields[key])
    else:
        others = [other[place] for other, place in places if type(other[place]) is type(fields[key])]
        fields[key] = json.loads(json.dumps(chance.choice(others if move == "borrowed" else ODD_VALUES)))
    return True


def _step(stored, _, chance):
    """Puts the proofs of its subgoals in a step's place."""
    steps, key = chance.choice(_steps(stored))
    steps[key : key + 1] = [step for proof in steps[key]["subgoals"] for step in proof]
    return True


# A changed witness can prove only a true claim, so the pairs try it on a false one.
CHANGES = {
    "verdict": [_verdict],
    "exponent": [_exponent],
    "datum": [_datum],
    "witness": [_witness],
    "dropped step": [_step],
    "verdict and witness": [_witness, _verdict],
    "exponent and witness": [_exponent, _witness],
    "datum and witness": [_datum, _witness],
}
