"""The Stan reader against values that CmdStan gave, inside and outside the supports."""

import pytest
from reference.comparison import comparisons, disagreements
from reference.expressions import TABLES, lines_of, points, recorded

RECORDED = {line: values for table in TABLES for line, values in recorded(table).items()}
OPAQUE = {
    "uniform_lcdf(x | a, b)",
    "uniform_lccdf(x | a, b)",
    "x ~ uniform(0, 1) T[c, ]",
    "weibull_lpdf(0 | a, b)",
    "chi_square_lpdf(0 | 2 * a)",
    "beta_lpdf(0 | a, b)",
    "beta_lpdf(1 | a, b)",
    "loglogistic_lpdf(0 | a, b)",
    "fmax(log(x), a)",
    "(x > 0 && log(x) > -1) + a",
    "multi_normal_cholesky_lpdf([x, 1] | [0, 2], [[a, c], [1, b]])",
    "multi_student_t_cholesky_lpdf([x, 1] | 3, [0, 2], [[a, c], [1, b]])",
    "wishart_cholesky_lpdf(F[1:2, 1:2] | 3, [[a, c], [1, b]])",
    "lkj_corr_cholesky_lpdf([[1, c], [x, b]] | a)",
    "vector[0] w; w ~ normal(0, x); target += a;",
}


def test_every_line_is_recorded():
    wanted = {line: len(points(line)) for table in TABLES for line in lines_of(table)}
    assert wanted == {line: len(values) for line, values in RECORDED.items()}


@pytest.mark.parametrize("line", RECORDED)
def test_the_kernel_is_cmdstans(line):
    _, ours, theirs = next(comparisons(line, RECORDED[line], is_mixed=False))
    if ours is None:
        assert line in OPAQUE
    else:
        assert not disagreements(ours, theirs, is_mixed=False)
