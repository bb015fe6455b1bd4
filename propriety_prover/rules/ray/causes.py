"""Says where the infinite mass lies, in the user's names, and gives the rates that the cross-check measures.

No verdict rests on anything here.
"""

from collections.abc import Iterable
from fractions import Fraction

import sympy as sp

from ...maths.linear.directions import direction, moving
from ...maths.linear.witnesses import Floor
from ...maths.terms import name_of
from ...model.factors import Factor
from ...model.quantities import POSITIVE
from ...proof.inference import Cause, L, Rate
from .dimensions import Dimensions
from .exponents import Exponents, Ray
from .form import Form
from .generic import Ranks
from .held import Held
from .sizes import moves

MOST_LISTED = 6
MOST_MOVING = 200  # entries of a path that the cross-check follows
MOST_DENOMINATOR = 1000  # past which a direction may have been rounded for display


def causes_of(exponents: Exponents, free_if: sp.Basic, failures: list[tuple[Ray, sp.Basic]]) -> tuple[Cause, ...]:
    form, dimensions, every = exponents.form, exponents.dimensions, Held(True, exponents.everything)
    flat = [] if free_if is sp.false else [_flat_cause(form, dimensions, every, free_if)]
    return (*flat, *(_ray_cause(form, dimensions, ray, when) for ray, when in failures))


def rates_of(exponents: Exponents, free_if: sp.Basic, rays: list[Ray]) -> tuple[Rate, ...]:
    form, every = exponents.form, Held(True, exponents.everything)
    if form.is_bound:
        return ()
    flat = _flat_rate(form, exponents.dimensions, every) if free_if is sp.true else None
    return tuple(filter(None, [*(_rate(form, ray) for ray in rays), flat]))


def _flat_cause(form: Form, dimensions: Dimensions | Ranks, every: Held, when: sp.Basic) -> Cause:
    """For a direction of the locations that no row opposes."""
    if isinstance(dimensions, Ranks) or (floor := dimensions.floor(every)) is None:
        alone = [form.goal.unknowns_in(rows.term) for rows in form.classes]
        names = tuple(name for name in form.locations if {name} not in alone) or form.locations
        return Cause(names, "inf", f"The columns of {_series(names)} are not independent, and the prior is flat.", when)
    names, motion = _motion(dimensions, floor)
    if not (separated := _separated(dimensions, every)):
        many = f" There are at least {floor.dimension} such directions." if floor.dimension > 1 else ""
        why = "the model does not depend on it" if len(direction(floor)) == 1 else "their columns are collinear"
        if len(floor.strict):
            why = "no observation and no prior opposes that"
        return Cause(names, "inf", f"The kernel does not fall as {motion}: {why}.{many}", when)
    detail = f"The outcomes are separated: as {motion}, no observation is fitted worse, and {separated} better."
    return Cause(names, "inf", detail, when)


def _ray_cause(form: Form, dimensions: Dimensions | Ranks, ray: Ray, when: sp.Basic) -> Cause:
    power, held = next(iter(ray.lower.items()))
    if not ray.direction:
        assert held is not None and isinstance(dimensions, Dimensions)
        return _tail_cause(dimensions, held, _mass(form, ray, power), when)
    scales = [form.scales.all[number] for number in ray.direction]
    ends = [_plain(form.scales.all[number].end(side)) for number, side in moves(ray.direction)]
    names = tuple(dict.fromkeys(name_of(scale.entry) for scale in scales))
    detail = f"{_growth(form, ray, power)}. {_reason(form, dimensions, ray, held)}"
    return Cause(names, ends[0] if len(set(ends)) == 1 else limits_of(form, ray), detail.strip(), when)


def _growth(form: Form, ray: Ray, power: sp.Expr) -> str:
    unit = min(map(abs, ray.direction.values()))
    scales = [(form.scales.all[number], value / unit) for number, value in ray.direction.items()]
    (scale, side), *others = scales
    if others or scale.variable.domain != POSITIVE:
        paths = _series(f"{scale.entry} = {_plain(scale.along(value))}" for scale, value in scales)
        return f"As {limits_of(form, ray)}, along {paths}, {_mass(form, ray, power / sp.Rational(unit))}"
    order = _order(form, ray, str(scale.entry), sp.expand(power * sp.Rational(side / unit) - 1))
    return f"As {limits_of(form, ray)}, the marginal kernel is {order}, which is not integrable there"


def _mass(form: Form, ray: Ray, power: sp.Expr) -> str:
    return f"the mass per unit of log L is {_order(form, ray, 'L', power)}, so it diverges"


def _order(form: Form, ray: Ray, base: str, power: sp.Expr) -> str:
    factors = ((base, power), (f"|log {base}|", form.scales.prior.log_power(ray.direction)))
    parts = (name if k == 1 else f"{name}^{k}" if k.is_Integer else f"{name}^({k})" for name, k in factors if k != 0)
    return f"{'at least ' * (ray.power is None)}of order {' '.join(parts) or 1}"


def limits_of(form: Form, ray: Ray) -> str:
    scales = form.scales.all
    return _series(f"{scales[k].entry} -> {_plain(scales[k].end(side))}" for k, side in moves(ray.direction))


def _rate(form: Form, ray: Ray) -> Rate | None:
    if ray.power is None or not ray.direction or ray.dead_if is not sp.false or form.gaps:
        return None
    scales = form.scales.all
    path = {scales[number].entry: scales[number].along(value) for number, value in ray.direction.items()}
    held = {scale.entry: scale.along(Fraction(0)) for scale in scales if scale.entry not in path}
    return Rate(path, ray.power, form.scales.prior.log_power(ray.direction), held)


def _flat_rate(form: Form, dimensions: Dimensions | Ranks, every: Held) -> Rate | None:
    """Along an exact collinearity the kernel is constant, so the mass grows like the length of the path."""
    if isinstance(dimensions, Ranks) or form.powers or any(rows.level is None for rows in form.classes):
        return None
    if (floor := dimensions.floor(every)) is None or len(floor.strict) or dimensions.width > MOST_MOVING:
        return None
    vector, columns = direction(floor), dimensions.columns
    path = {columns.entry(column): sp.Rational(value) * L for column, value in vector.items()}
    if any(value.denominator > MOST_DENOMINATOR for value in vector.values()):
        return None
    held = {columns.entry(column): sp.S.Zero for column in range(columns.width) if column not in vector}
    return Rate(path, sp.S.One, held=held | {s.entry: s.along(Fraction(0)) for s in form.scales.all}, jacobian=L)


def _tail_cause(dimensions: Dimensions, held: Held, mass: str, when: sp.Basic) -> Cause:
    floor = dimensions.floor(held)
    assert floor is not None
    names, motion = _motion(dimensions, floor)
    opening = "The outcomes are separated, and only" if _separated(dimensions, held) else "Only"
    detail = f"{opening} a heavy tail makes the kernel fall as {motion}. With {_series(names)} of size L, {mass}."
    return Cause(names, "inf", detail, when)


def _reason(form: Form, dimensions: Dimensions | Ranks, ray: Ray, held: Held | None) -> str:
    """What in the design or the data lets the ray fail."""
    if held is None or len(ray.layers) != 1 or isinstance(dimensions, Ranks) or not ray.prior.is_Rational:
        return ""
    if not held.is_cone:
        return _exact_fit(form, held)
    if separated := _separated(dimensions, held):
        return f"Once the effects are free the outcomes are separated: {separated} ever better."
    freed = [rows for number, rows in enumerate(form.classes) if number not in held.classes]
    free, count = dimensions.at_least(held), sp.Add(*(rows.count for rows in freed))
    # The count is plain only where each freed row is a density.
    is_counted = freed and all(not rows.is_wall and rows.factor and _is_density(rows.factor) for rows in freed)
    if free is None or not is_counted or ray.power is None or form.powers:
        return ""
    kind = "observations" if all(rows.factor and rows.factor.role == "likelihood" for rows in freed) else "effects"
    needed = count + sp.floor(ray.power / ray.layers[0].width) + 1
    absorbed = f", of which the other terms absorb {free}" * bool(free)
    return f"This prior needs at least {needed} {kind}, and there {'is' if count == 1 else 'are'} {count}{absorbed}."


def _is_density(factor: Factor) -> bool:
    return factor.law is None or not factor.law.distribution.is_discrete


def _exact_fit(form: Form, held: Held) -> str:
    shrunk = [form.classes[number] for number in sorted(held.classes) if form.classes[number].level is not None]
    if not any(rows.factor and rows.factor.role == "likelihood" for rows in shrunk):
        return "The likelihood does not vanish there, so only the prior could make this finite."
    if not held.released:
        return "The model fits the data exactly, so nothing damps this end."
    return f"The model fits all but {len(held.released)} of the rows exactly, and heavy tails excuse the rest."


def _separated(dimensions: Dimensions, held: Held) -> str:
    """Words for the observations whose walls have slack, or none."""
    floor, system = dimensions.floor(held), dimensions.system(held)
    if floor is None:
        return ""
    parts = system.parts_of(floor.strict)
    places: list[int] = []
    for part, number in enumerate(dimensions.order(held)):
        rows = dimensions.classes[number]
        if rows.level is not None and rows.factor and rows.factor.role != "prior" and rows.facts.rows is not None:
            chosen = system.parts[part].block.origin[floor.strict[parts == part] - system.starts[part]]
            indices = list(rows.facts.rows.indices.values())
            places += indices[0][chosen].tolist() if indices else [1] * len(chosen)
    places = sorted(set(places))
    return (
        "" if not places else f"row {places[0]} is fitted" if len(places) == 1 else f"rows {_series(places)} are fitted"
    )


def _motion(dimensions: Dimensions, floor: Floor) -> tuple[tuple[str, ...], str]:
    """The variables that move on a cone, and words for one of its directions."""
    names, steps = dimensions.columns.names_of(moving(floor)), direction(floor)
    labels = [dimensions.columns.label(column) for column in list(steps)[:MOST_LISTED]]
    values = list(steps.values())[:MOST_LISTED]
    if len(steps) == 1:
        return names, f"{labels[0]} -> {'inf' if values[0] > 0 else '-inf'}"
    shown = [f"{value}" if value.denominator < 100 else f"{float(value):.3g}" for value in values]
    more = ", ..." if len(steps) > MOST_LISTED else ""
    return names, f"({', '.join(labels)}{more}) moves along ({', '.join(shown)}{more})"


def _series(items: Iterable[object]) -> str:
    words = list(map(str, items))
    if len(words) > MOST_LISTED:
        words[MOST_LISTED - 1 :] = [f"{len(words) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _plain(term: sp.Expr) -> str:
    return {sp.oo: "inf", -sp.oo: "-inf"}.get(term) or str(term).replace("**", "^").replace("_L", "L")
