import pytest
from helpers import model_of

from propriety_prover.model.source import InputError
from propriety_prover.readers.syntax import parser

HEAD = "data { int N; vector<lower=0>[N] y; array[N] int g; } parameters { vector[2] a; }\n"
DATA = {"N": 2, "y": [1.5, 2], "g": [1, 2]}


def test_the_grammar_has_no_conflicts():
    assert parser("stan", strict=True).parse("model { if (1) if (2) ; else ; }")


@pytest.mark.parametrize(
    ("body", "changes", "words"),
    [
        ("y ~ normal(a, 1)", {}, "semicolon"),
        ("y ~ normal(aa, 1);", {}, "aa is not declared"),
        ("y ~ normal(a);", {}, "2 arguments"),
        ("y ~ nromal(a, 1);", {}, "Did you mean normal"),
        ("for (i in 1:N) target += cauchi_lpdf(y[i] | a, 1);", {}, "Did you mean cauchy_lpdf"),
        ("if (a[1] > 0) y ~ normal(invlogit(a), 1);", {}, "Did you mean inv_logit"),
        ("y ~ normal(a[g], 1);", {"g": [1, 3]}, "Position 3 is outside a"),
        ("y ~ normal(a[0], 1);", {}, "Position 0"),
        ("y ~ normal(append_row(a, 1), 1);", {}, "do not match"),
        ("g ~ bernoulli_logit(a);", {}, "whatever the parameters"),
        ("rep_matrix(a, 3) ~ lkj_corr(2);", {}, "do not match"),
        ("target += sqrt(-2);", {}, "whatever the parameters"),
        ("g ~ categorical_logit(a);", {"g": [1, 3]}, "Position 3 is outside the classes"),
        ("", {"y": [1, -1]}, "bounds of y"),
        ("", {"y": [1]}, "declared with sizes"),
        ("", {"g": [1, 1.5]}, "declared as int"),
        ("target += 1e999999999;", {}, "limits"),
        ("target += " + "-(" * 20_000 + "1" + ")" * 20_000 + ";", {}, "nested"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_has_its_place(body, changes, words):
    with pytest.raises(InputError, match=words) as error:
        model_of(f"{HEAD}model {{ {body} }}", DATA | changes)
    assert error.value.place.line == (2 if body else 1)


def test_an_include_keeps_its_own_lines(tmp_path):
    (tmp_path / "main.stan").write_text("parameters { real m; }\nmodel {\n#include prior.stan\n}")
    (tmp_path / "prior.stan").write_text("// #include main.stan\nm ~ normal(0, 1);")
    (factor,) = model_of(tmp_path / "main.stan").factors
    assert str(factor.place) == "prior.stan:2:1"


def test_a_cycle_of_includes(tmp_path):
    (tmp_path / "a.stan").write_text('#include "b.stan"')
    (tmp_path / "b.stan").write_text("#include <./a.stan>")
    with pytest.raises(InputError, match="includes itself"):
        model_of(tmp_path / "a.stan")
