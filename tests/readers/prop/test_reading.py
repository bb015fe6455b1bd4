"""What the reader makes of names, sizes, supports and places."""

import pytest
import sympy as sp
from helpers import cases, model_of, write_case

from propriety_prover.maths.functions import Rank
from propriety_prover.model.source import InputError
from propriety_prover.readers.syntax import parser

SYMBOLIC = "data y[n]\ndata X[n, p]\nconst a > 0\nassume rank(X) == p\ny ~ Normal(X @ b, sd = a)\nb ~ Flat"


def test_the_grammar_has_no_conflicts():
    assert parser("prop", strict=True).parse("mu ~ Flat\n").children[0].data == "sampling"


def test_every_acceptance_case_is_read_or_refused_as_expected(tmp_path):
    for case in cases("core", "mixed", "flexible", "nonlinear", "literature"):
        path, data = write_case(case, tmp_path)
        if case["expect"] != "error":
            assert model_of(path, data).factors, case["name"]
            continue
        with pytest.raises(InputError) as caught:
            model_of(path, data)
        assert case["mentions"] in caught.value.one_line and caught.value.mend


def test_a_statement_is_one_plate_with_the_users_index():
    model = model_of("data y = [1, 2]\neta[t] = a + u[t]\ny[t] ~ Normal(eta[t],\n sd = 1)  # note\na, u ~ Flat")
    factor = model.factors[0]
    assert [tuple(map(str, limit)) for limit in factor.plate] == [("t", "1", "2")]
    assert (str(factor.law.arguments[0]), str(factor.stated.arguments[0])) == ("a + u[t]", "eta[t]")
    assert factor.place.text == "y[t] ~ Normal(eta[t],\n sd = 1)"
    assert [(str(one.name), str(one.value)) for one in model.definitions] == [("eta[t]", "a + u[t]")]
    assert [one.role for one in model.factors] == ["likelihood", "prior", "prior"]


@pytest.mark.parametrize("statement", ["(1/s)^2 ~ Gamma(1, rate = 1) T[1, ]", "p(s) propto (1 + s^2)", "s ~ Flat"])
def test_a_place_is_exactly_its_statement(statement):
    assert model_of(f"\n  {statement}  # note\n").factors[0].place.text == statement


@pytest.mark.parametrize(
    ("text", "shape", "labels"),
    [
        ("y ~ Normal(u, sd = 1)", (), None),
        ("y[i] ~ Normal(u[i], sd = 1)", (3,), None),
        ("y ~ Normal(X @ u, sd = 1)", (2,), None),
        ("y ~ Normal(u[g], sd = 1)", (2,), ("1", "4")),
        ("y ~ Normal(u[g], sd = 1)\nparam u[5]", (5,), None),
        ("y ~ Normal(u[g], sd = 1)\nparam u > 0", (2,), ("1", "4")),
        ("y ~ Normal(u[home] - u[away], sd = 1)", (3,), ("a", "b", "c")),
        ("y ~ Normal(u[home], sd = 1)\ndata w = [5, 6]\nlikelihood exp(u[j]*w[j])", (2,), ("a", "b")),
        ("y ~ Normal(u[g], sd = 1)\ndata w = [5, 6, 7, 8]\nlikelihood exp(u[j]*w[j])", (4,), None),
        ("y ~ Normal(u[1] + u[2], sd = 1)", (2,), None),
        ("y[i] ~ Normal(u[home[i], :] @ X[i], sd = 1)", (2, 2), ("a", "b")),
    ],
)
def test_sizes(text, shape, labels):
    data = {"y": [1, 2, 3], "X": [[1, 2]] * 3, "g": [4, 1, 4], "home": list("aba"), "away": list("cac")}
    variable = model_of(f"{text}\nu ~ Flat", data).unknowns["u"]
    assert (variable.shape, variable.labels) == (shape, labels)


@pytest.mark.parametrize(
    ("text", "lower", "upper", "is_integer"),
    [
        ("x ~ Normal(0, sd = 1)", -sp.oo, sp.oo, False),
        ("param x < 2\nx ~ HalfCauchy(1)", 0, 2, False),
        ("param x in [-1, 1)\nx ~ Normal(0, sd = 1) T[0, ∞]", 0, 1, False),
        ("param x\nx ~ Uniform(0, t)\nt ~ LogFlat", 0, sp.oo, False),
        ("log10(x) ~ Uniform(-1, 2)", sp.Rational(1, 10), 100, False),
        ("1/x^2 ~ Flat(4, inf)", 0, sp.S.Half, False),
        ("logit(x) ~ Flat(0, inf)", sp.S.Half, 1, False),
        ("t = 1/x\nt ~ Flat", 0, sp.oo, False),
        ("x[1] ~ Uniform(0, 1)\nx[2] ~ Uniform(2, 3)", 0, 3, False),
        ("data k = [3, 7]\nparam x: int > max(k)\nx ~ Flat", 8, sp.oo, True),
        ("param x: int\nx ~ LogFlat", 1, sp.oo, True),
        ("param x: int\nx ~ Exponential(rate = 1)", 0, sp.oo, True),
        ("param x in 1..3\np(x) propto (x - 1)*(x - 2)*(3 - x)", 1, 3, True),
        ("param x in 2..9\nx ~ Poisson(1)", 2, 9, True),
    ],
)
def test_domains(text, lower, upper, is_integer):
    domain = model_of(text + "\n").unknowns["x"].domain
    assert (domain.lower, domain.upper, domain.integer) == (lower, upper, is_integer)


def test_a_density_on_the_integers_is_not_its_law():
    assert model_of("param N: int\nN ~ Exponential(rate = 1)").factors[0].law is None


def test_symbolic_data_and_their_binding():
    model = model_of(SYMBOLIC)
    assert set(model.symbolic) == {"y", "X", "n", "p", "a"}
    assert model.assumptions == (sp.Eq(Rank(model.quantities["X"].base), model.quantities["p"].symbol),)
    sized = model_of(SYMBOLIC, n=5, a="1/2")
    assert set(sized.symbolic) == {"y", "X", "p"} and sized.factors[0].size == 5
    assert sized.factors[0].law.arguments[1] == sp.S.Half
    bound = model_of(SYMBOLIC, {"y": [1, 2], "X": [[1, 0], [1, 1]]})
    assert set(bound.symbolic) == {"a"} and bound.unknowns["b"].shape == (2,) and not bound.assumptions


@pytest.mark.parametrize(
    ("data", "constants", "words"),
    [
        ({"y": [1, 2], "X": [[0.1, 0.3], [0.2, 0.6]]}, {}, "rank(X) == p is false"),
        ({"y": [1, 2], "X": [[1]]}, {}, "sizes do not agree"),
        ({"y": [1, 2]}, {"n": 3}, "sizes do not agree"),
        ({"y": 1}, {}, "declared with 1 axes"),
        ({}, {"a": 0}, "outside its declared bounds"),
        ({}, {"n": "1/2"}, "not a fixed whole number"),
        ({}, {"n": 10**12}, "past the limit"),
        ({}, {"aa": 1}, "no constant aa"),
    ],
)
def test_what_is_bound_is_checked(data, constants, words):
    with pytest.raises(InputError) as caught:
        model_of(SYMBOLIC, data, **constants)
    assert words in caught.value.one_line


def test_symbolic_quantities_lie_where_the_model_is_defined():
    model = model_of("data k[n]\nconst a\nk[t] ~ Poisson(r) for t in 1..n\nr ~ Gamma(a, rate = 1)\nlikelihood r^k[3]")
    assert model.quantities["k"].domain.integer and model.quantities["k"].domain.lower == 0
    assert set(map(str, model.assumptions)) == {"n >= 3", "a > 0"}


@pytest.mark.parametrize(
    ("laws", "lower", "holds_lower"),
    [
        ("y ~ Gamma(2, rate = r)", 0, False),
        ("y ~ Exponential(rate = r)", 0, True),
        ("y[1] ~ Gamma(2, rate = r); y[2] ~ Normal(0, sd = r)", -sp.oo, False),
    ],
)
def test_symbolic_data_take_every_value_that_could_be_bound(laws, lower, holds_lower):
    domain = model_of(f"data y[2]; r ~ LogFlat; {laws}").symbolic["y"].domain
    assert (domain.lower, domain.holds_lower) == (lower, holds_lower)


def test_outcomes_that_share_a_statement_keep_their_own_sizes():
    text = "y ~ Normal(u[g] + v[h], sd = 1); u[j], v[j] ~ Flat"
    model = model_of(text, {"y": [1, 2, 3], "g": list("aba"), "h": list("xyz")})
    assert [variable.shape for variable in model.variables] == [(2,), (3,)]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("const a; p(b) propto b^a*exp(-b*Y[1])", "The kernel is taken to be 0 unless b > 0."),
        ("data y[n]; y ~ Normal(m, sd = 1); m ~ Flat", "hold no y, so it is left symbolic. Did you mean Y?"),
        ("data y = [1]; y ~ Normal(m, sd = 1); m ~ Flat", "uses none of the data"),
    ],
)
def test_what_was_not_asked_for_is_remarked_on(text, remark):
    assert remark in " ".join(model_of(text, {"Y": [1, 2]}).remarks)


def test_columns_of_a_file(tmp_path):
    (tmp_path / "d.csv").write_text("body mass,Sepal.Width,mu,unused\n1,2,x,NA\n3,4,x,\n")
    (tmp_path / "m.prop").write_text('data "d.csv"\nparam mu\n`body mass` ~ Normal(mu*Sepal.Width, sd = 1)\nmu ~ Flat')
    assert set(model_of(tmp_path / "m.prop").arrays) == {"body mass", "Sepal.Width"}


def test_a_value_from_outside_replaces_a_written_one_and_says_so():
    model = model_of("data y = [1]\nconst c = 1\ny ~ Normal(m, sd = c)\nm ~ Flat", {"y": [1, 2]}, c=3)
    assert (model.factors[0].size, model.factors[0].law.arguments[1], len(model.remarks)) == (2, 3, 2)


def test_a_huge_count_is_never_a_factorial():
    model = model_of("data k = 241945\nk ~ Binomial(493472, q)\nq ~ Beta(1, 1)")
    assert len(str(model.factors[0].kernel)) < 200
