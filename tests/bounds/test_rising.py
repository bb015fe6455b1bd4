"""Ratios of gamma functions."""

from bounds.trying import DATA, power_of, uses


def test_rising_factorials_keep_the_orders_of_a_beta_binomial():
    ((_, inference),) = uses("rising", DATA + "k ~ BetaBinomial(7, a, b)\na, b ~ LogFlat")
    assert (power_of("a", inference), power_of("b", inference)) == (2, 3)  # rows with a success, and with a failure
    assert not uses("rising", DATA + "likelihood prod(gamma(a + y)/gamma(a))\na ~ LogFlat")


def test_a_ratio_that_stands_twice_counts_twice():
    ratio = "gamma(a + k)/gamma(a)*exp(lgamma(a + k) - lgamma(a))"
    ((_, inference),) = uses("rising", DATA + f"likelihood prod({ratio})\na ~ LogFlat")
    assert power_of("a", inference) == 4
