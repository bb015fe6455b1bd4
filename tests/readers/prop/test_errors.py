"""Bad input gets its place, its cause and a mend."""

import pytest
from helpers import model_of

from propriety_prover.model.source import InputError

DATA = {"y": [1, 2, 4], "x": [0, 1, 2], "g": ["a", "b", "a"], "dirty": ["1", "about 2", "3"]}

# The model, with | for the end of a line; the text under the carets; words of the message.
MISTAKES = [
    ("m ~ Normal(2x, sd = 1)", "x", "write its *"),
    ("m ~ Normal(0, sd = 1", "(", "never closed"),
    ("m ~ Flat)", ")", "closes nothing"),
    ("m ~ Normal(0, sd = 1) // note", "/", "starts with #"),
    ("m <- 3", "<", "eta[i] = "),
    ("parm m", "m", "Did you mean param?"),
    ("a = 1 +|2", "\n", "inside open brackets"),
    ("m ~ Normal(0, 2)", "Normal(0, 2)", "sd = "),
    ("m ~ Gamma(1, 2)", "Gamma(1, 2)", "rate = "),
    ("m ~ Normal(0, sd = 1, sd = 2)", "Normal(0, sd = 1, sd = 2)", "not the arguments"),
    ("m ~ Uniform", "Uniform", "Uniform(lo, hi)"),
    ("m ~ Uniform(2, 1)", "m", "No value is left"),
    ("m ~ normal(0, sd = 1)", "normal(0, sd = 1)", "Did you mean Normal?"),
    ("m ~ Normal(0, sd = -1)", "Normal(0, sd = -1)", "not valid"),
    ("m ~ Normal(0, var = -1)", "-1", "must be positive"),
    ("m ~ Normal(sqr(2), sd = 1)", "sqr", "Did you mean sqrt?"),
    ("m ~ Flat(0, cos(inf))", "cos(inf)", "no real value"),
    ("data z[n]|assume n < atanh(n)|m ~ Flat", "atanh(n)", "no real value"),
    ("m ~ BrokenPowerLaw([0], [0, 2])", "BrokenPowerLaw([0], [0, 2])", "not valid"),
    ("m ~ Normal(1/0, sd = 1)", "0", "no real value"),
    ("y ~ ZeroInflatedPoisson(1, m)|m ~ LogFlat", "ZeroInflatedPoisson(1, m)", "PointMass(0)"),
    ("y ~ Normal(m + shift, sd = 1)|m ~ Flat", "shift", "no prior"),
    ("param m|y ~ Normal(m, sd = 1)", "m", "m has no prior"),
    ("yy ~ Normal(m, sd = 1)|m ~ Flat", "yy", "param yy"),
    ("e = 2*m|z = log(yy)|z ~ Normal(e, sd = 1)|m ~ Flat", "yy", "used nowhere else"),
    ("m ~ Flat|p(m) propto 1", "m", "second prior"),
    ("u[g] ~ Normal(0, sd = 1)", "u[g]", "u[1] a second prior"),
    ("y[i] ~ Normal(u[i], sd = 1)|u[i] ~ Flat for i in 2..3", "u[i]", "u[1] has no prior"),
    ("data z[n]|z[i] ~ Normal(u[i], sd = 1)|u[i] ~ Flat for i in 2..n", "u[i]", "u[1] has no prior"),
    ("y ~ Normal(0, sd = s)|s ~ Flat", "Normal(0, sd = s)", "param s > 0"),
    ("y ~ Normal(0, var = 1 + s)|s ~ Normal(0, sd = 1)", "1 + s", "not positive on part"),
    ("y ~ Normal(0, sd = s*x - 1)|s ~ LogFlat", "Normal(0, sd = s*x - 1)", "not valid"),
    ("p(m) propto m*exp(-m^2)", "p(m) propto m*exp(-m^2)", "negative"),
    ("param s > 0|p(s) propto log(s)", "p(s) propto log(s)", "negative"),
    ("y ~ Bernoulli(q)|q ~ Beta(1, 1)", "y", "y[2] = 2"),
    ("y/2 ~ Poisson(m)|m ~ LogFlat", "y/2", "y[1] = 1"),
    ("x ~ LogNormal(m, sd = 1)|m ~ Flat", "x", "x[1] = 0"),
    ("y ~ Uniform(0, t)|t ~ Uniform(0, 3)", "y", "y[3] = 4"),
    ("y ~ q*PointMass(1) + (1 - q)*Uniform(0, 3)|q ~ Beta(1, 1)", "y", "y[3] = 4"),
    ("y ~ Normal(m*log(x), sd = 1)|m ~ Flat", "log(x)", "x[1] = 0"),
    ("y ~ Normal(m/x, sd = 1)|m ~ Flat", "x", "cannot divide"),
    ("y ~ Normal(m*g, sd = 1)|m ~ Flat", "g", "as an index"),
    ("y ~ Normal(m*dirty, sd = 1)|m ~ Flat", "dirty", '"about 2" in row 2'),
    ('y ~ Normal(m*(g == "c"), sd = 1)|m ~ Flat', '"c"', "never"),
    ("param u[2]|y ~ Normal(u[x], sd = 1)|u ~ Flat", "u[x]", "x[1] = 0"),
    ("param u[2]|y ~ Normal(u[g], sd = 1)|u ~ Flat", "g", "holds text"),
    ("y ~ Normal(u[grp], sd = 1)|u ~ Flat", "y", "grp is not data"),
    ("y[t] ~ Normal(m*y[t - 1], sd = 1)|m ~ Flat", "y[t - 1]", "for t in 2..n"),
    ("y[i] ~ Normal(m*x[j], sd = 1)|m ~ Flat", "y[i]", "missing on the left"),
    ("y[i] ~ Normal(m*x, sd = 1)|m ~ Flat", "m*x", "same number of axes"),
    ("y ~ Normal(x[k], sd = 1)|k ~ DiscreteUniform(1, 3)", "k", "mixture"),
    ("y[i] ~ Normal(m*mean(x[i]), sd = 1)|m ~ Flat", "mean(x[i])", "nothing to run over"),
    ("y ~ Normal(m*x, sd = 1)|x ~ Normal(0, sd = 10)|m ~ Flat", "x", "param x"),
    ("y[x] ~ Normal(m, sd = 1)|m ~ Flat", "x", "not a free index"),
    ("m ~ Uniform(0, inf)", "Uniform(0, inf)", "Flat(lo, hi)"),
    ("a + b ~ Flat|a, b ~ Flat", "a + b", "Jacobian"),
    ("a = b|b = a|m ~ Flat", "a", "in terms of itself"),
    ("a = 1|a = 2|m ~ Flat", "a", "already defined"),
    ("h[t] = h[t] + 1 for t in 1..2|m ~ Flat", "h[t]", "just before"),
    ("param m|const m = 1", "m", "already declared"),
    ("param m > 1|m ~ Beta(1, 1)", "m", "No value is left"),
    ("param q[3]|q[1:2] ~ Dirichlet(1)|q[3] ~ Flat", "q[1:2]", "whole simplex"),
    ("param q[2, 2]|q[1] ~ Dirichlet(1)|q[2] ~ Normal(0, sd = 1)", "q[1]", "simplex"),
    ("m ~ 0.5*PointMass(0) + 0.5*Normal(0, sd = 1)", "0.5*PointMass(0) + 0.5*Normal(0, sd = 1)", "point mass"),
    ("y ~ Censored(Normal(m, sd = 1), right = x)|m ~ Flat", "x", "not 0 or 1"),
    ("m ~ Flat|assume m > 0", "m > 0", "param"),
    ("const a|assume a > 1, a < 0|m ~ Flat", "a < 0", "No values"),
    ("data z[2]|z - 1 ~ Poisson(m)|m ~ LogFlat", "z - 1", "data y[n]: int"),
    ("y/2 ~ Censored(Poisson(m), right = y < 2)|m ~ LogFlat", "y/2", "y[1] = 1"),
    ("likelihood pdf(Poisson(m), y/2)|m ~ LogFlat", "y/2", "not whole"),
    ("y ~ Binomial(4.5, q)|q ~ Flat(0, 1)", "4.5", "not whole"),
    ("y ~ w*PointMass(0.5) + (1 - w)*Poisson(1)|w ~ Flat(0, 1)", "w*PointMass(0.5) + (1 - w)*Poisson(1)", "whole"),
    ("x ~ Censored(LogNormal(m, sd = 1), left = x < 1)|m ~ Flat", "x", "lies past its bound"),
    ("param u[n]|u[i] ~ Flat for i in 1..13", "u[i]", "u[14] has no prior"),
    ("r = sqrt(b)|p(b) propto ifelse(b > 0, exp(-r), 1)", "r", "Write it out here"),
    ("likelihood ifelse(x > 0, exp(m*sum(log(x))), 1)|m ~ Flat", "log(x)", "x[1] = 0"),
    ("data G = [[1, 1], [2, 2], [1, 3]]|y[i] ~ Normal(u[G[i, 1]], sd = 1)|u ~ Flat", "u", "size of u"),
    ("likelihood indicator(t > max(y[i]))/t|t ~ Flat(0, inf)", "max(y[i])", "no index"),
    ("y[t] ~ Normal(m, sd = 1) for t in 3..1|m ~ Flat", "t in 3..1", "backwards"),
    ("y ~ MvNormal(0, cov = identity(3) + s*x @ x')|s ~ LogFlat", "x'", "outer"),
    ("param S[3, 3]: covariance|p(S) propto exp(-y' @ S^-1 @ y)", "S^-1", "inv(S)"),
    ("assume rank(1, y, x) < 3|m ~ Flat", "rank(1, y, x) < 3", "is false"),
    ('data "nowhere.csv"|m ~ Flat', '"nowhere.csv"', "relative to the model"),
]


@pytest.mark.parametrize(("text", "pointed", "words"), MISTAKES, ids=[mistake[0] for mistake in MISTAKES])
def test_mistake(text, pointed, words):
    with pytest.raises(InputError) as caught:
        model_of(text.replace("|", "\n") + "\n", DATA)
    error = caught.value
    assert words in error.one_line and error.mend
    assert error.place.text == pointed


def test_an_error_shows_its_line_and_a_caret():
    with pytest.raises(InputError) as caught:
        model_of("# a model\nθ ~ Normal(0, sd = spred)\nspread ~ LogFlat")
    heading, line, carets, mend = str(caught.value).split("\n")
    assert heading.startswith("<model>:2:20: spred has no prior") and mend.startswith("Did you mean spread?")
    assert line[carets.index("^") :] == "spred)" and carets.strip() == "^^^^^"


def chain(step, length=60):
    return "\n".join(["a0 = m + 3", *(f"a{k + 1} = {step.format(f'a{k}')}" for k in range(length))])


HUGE = {
    "tower": "const a = 9^9^9^9",
    "exponent": "const a = 1e999999999",
    "small": "a = m * 1e-999999999",
    "digits": f"a = m * {'9' * 100_000}",
    "brackets": f"a = {'(' * 20_000}1{')' * 20_000}",
    "terms": f"a = {'m + ' * 10_001}1",
    "signs": f"a = {'-' * 5_000}1",
    "powers": f"a = {'m^' * 5_000}1",
    "doubling": chain("exp({0}) + log({0})"),
    "squaring": chain("{0} * {0}"),
    "squaring numbers": chain("{0} * {0}").replace("m + 3", "3"),
    "nesting": chain("sin({0})", 500),
    "waiting": "\n".join(reversed(chain("{0} + 1", 500).split("\n"))),
    "waiting in brackets": "\n".join(reversed(chain("sin(" * 45 + "{0}" + ")" * 45, 20).split("\n"))),
    "exponentials": "a = exp(exp(exp(exp(exp(9)))))",
    "logarithm": "a = exp(10^8 * log(3))",
    "coefficient": "a = (3*m)^(10^8)",
    "link": "a = inv_cloglog(10^6)",
    "inverse": "log10(s) ~ Uniform(0, 1e300)",
    "factorial": "a = gamma(10^9)",
    "size": "param u[10^12]",
    "sizes": "param u[10^5, 10^5]",
    "range": "likelihood m^2 for i in 1..10^15",
    "sum": "a = sum(m*i*j for i in 1..10^6 for j in 1..10^6)",
}


@pytest.mark.parametrize("text", HUGE.values(), ids=HUGE)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(InputError, match=r"limit|at most|too many digits"):
        model_of(f"m ~ Flat\n{text}\n")
