from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy as sp
from helpers import verdict_of

from propriety_prover.model.source import InputError
from propriety_prover.readers.data import exact_number, read_data


def exact(array):
    return [array.exact(k) for k in range(array.nearest.size)]


@pytest.mark.parametrize(
    "data",
    [
        {"y": [0.1, 2]},
        {"y": (Fraction(1, 10), Decimal(2))},
        {"y": [np.float32(0.1), np.int8(2)]},
        {"y": np.array([0.1, 2])},
        {"y": np.array([0.1, 2], dtype=np.float32)},
        np.array([(0.1,), (2,)], dtype=[("y", float)]),
        pd.DataFrame({"y": [0.1, 2]}, index=[7, 3]),
        pd.DataFrame({"y": [0.1, 2]}, dtype="Float32"),
        pl.DataFrame({"y": [0.1, 2.0]}, schema={"y": pl.Float32}),
    ],
)
def test_a_float_means_its_shortest_decimal(data):
    assert exact(read_data(data)["y"]) == [sp.Rational(1, 10), 2]


@pytest.mark.parametrize(
    "column",
    [["b", "a", "b"], np.array(["b", "a", "b"]), pd.Categorical(["b", "a", "b"]), pl.Series(["b", "a", "b"])],
)
def test_text_becomes_positions(column):
    array = read_data({"g": column})["g"]
    assert (array.labels, exact(array)) == (("a", "b"), [2, 1, 2])


def test_labels_that_look_like_one_number_stay_apart():
    assert read_data({"plot": ["1.1", "1.10"]})["plot"].labels == ("1.1", "1.10")
    assert (
        verdict_of('data g = ["1", "01"]; data y = [1, 2]; y ~ Normal(u[g], sd = s); u ~ Flat; s ~ LogFlat')
        == "improper"
    )


def test_float16_is_taken_only_for_whole_numbers():
    data = read_data({"k": np.array([1, 2], np.float16), "share": np.array([1 / 3, 2 / 3], np.float16)})
    assert exact(data["k"]) == [1, 2]
    with pytest.raises(InputError, match="three digits"):
        data["share"]


def test_large_integers_and_truth_values():
    data = read_data({"k": np.array([2**62 + 1]), "m": [10**30 + 1], "b": [True, False], "r": range(2)})
    assert [exact(data[name]) for name in "kmbr"] == [[2**62 + 1], [10**30 + 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    "column",
    [
        [1, None],
        np.array([1, np.nan]),
        np.ma.array([1, 2], mask=[0, 1]),
        pd.Series([1, None], dtype="Int64"),
        pd.Series([True, None], dtype="boolean"),
        pd.Series(["a", None]),
        pd.Series(pd.to_datetime(["2020-01-01", None])),
        pl.Series([1, None]),
        pl.Series(["a", None]),
    ],
)
def test_a_missing_value_is_named(column):
    with pytest.raises(InputError, match="row 2, column y: A value is missing"):
        read_data({"y": column})["y"]


@pytest.mark.parametrize("value", [[1j], [[1, 2], [3]], [object()], [10**400], np.array([1e-320]), {1, 2}])
def test_what_is_not_an_array_of_numbers(value):
    with pytest.raises(InputError):
        read_data({"y": value})["y"]


def test_exact_number():
    halves = ["-1/2", "−0.5", " -5e-1 ", "-1.5 / 3", -0.5, Fraction(-1, 2), np.float32(-0.5), sp.Rational(-1, 2)]
    assert set(map(exact_number, halves)) == {sp.Rational(-1, 2)}


@pytest.mark.parametrize("text", ["", "a", "1/0", "1/2/3", "9**9**9", "1e999999999", "nan", float("inf"), "1" * 5000])
def test_what_is_not_an_exact_number(text):
    with pytest.raises(InputError):
        exact_number(text)


@pytest.mark.parametrize("held_as", [np.asarray, list, lambda singles: singles.astype(str)])
def test_shares_in_float32_sum_to_one_up_to_their_rounding(held_as):
    shares = np.random.default_rng(0).dirichlet([1, 1], 6).astype(np.float32)
    model = "data y = [1, 3, 2, 5, 4, 7]\ndata p[6]\ndata q[6]\ny ~ Normal(a + b*p + c*q, sd = 1)\na, b, c ~ Flat"
    assert verdict_of(model, {"p": held_as(shares[:, 0]), "q": held_as(shares[:, 1])}) == "undecided"
