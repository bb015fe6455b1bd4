"""A finite integral is proper only if it is not 0."""

import pytest
from helpers import decision_of, model_of

from propriety_prover.search.exact.positive import positivity


def stan(parameters, model):
    return f"parameters {{ {parameters} }} model {{ {model} }}"


UNIT = "real<lower=0, upper=1> p;"
CELLS = "vector[20] c; for (k in 1:19) c[k] = p * (1 - p)^(k - 1); c[20] = {} - sum(c[1:19]); 3 ~ categorical(c);"
WALK = "real s = p; for (t in 1:400) s = s * p * {}; target += log(s);"
LINKS = "1 ~ categorical([inv_logit(c[1]), inv_logit(-c[1]) - inv_logit(-c[2]), inv_logit({}c[2])]');"


@pytest.mark.parametrize(
    ("program", "is_positive"),
    [
        (stan(UNIT, CELLS.format(1)), True),
        (stan(UNIT, CELLS.format(1.5)), False),
        (stan(UNIT, WALK.format("(t + p - 1)")), True),
        (stan(UNIT, WALK.format("(t + p - 2)")), False),
        (stan("vector[2] c;", LINKS.format("-")), True),
        (stan("vector[2] c;", LINKS.format("")), False),
        (stan(UNIT, "{0, 2} ~ binomial(2, [0, p]');"), True),
        (stan(UNIT, "{1, 2} ~ binomial(2, [fmax(p - 1, 0), p]');"), False),
        ("data y = [1, 1.5, 2]\ny ~ Uniform(a, a*r)\na ~ LogFlat\nr ~ Pareto(1, 1)", True),
        (stan("real x;", "target += log(x - 500) + log(2000 - x);"), True),
        (stan("real x;", "target += log(x - 1) + log(1 - x);"), False),
    ],
)
def test_a_box_is_found_exactly_where_there_is_mass(program, is_positive):
    assert (positivity(model_of(program)) is not None) == is_positive


def test_a_density_that_is_zero_on_the_edge_of_the_data_is_positive_for_almost_all():
    program = "data { int N; vector[N] y; } parameters { real m; } model { m ~ normal(0, 1); y ~ lognormal(m, 1); }"
    decision = decision_of(program)
    assert (decision.verdict, decision.scope) == ("proper", "almost_all_data")
