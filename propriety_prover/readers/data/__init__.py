"""Data from files, dicts and frames, as exact arrays. A column is converted only when it is asked for."""

from os import PathLike
from pathlib import Path
from typing import Any

from .columns import Columns
from .files import read_file
from .objects import exact_number, read_object

__all__ = ["exact_number", "read_data"]


def read_data(data: Any) -> Columns:
    """From a path, a dict of numbers, lists or arrays, a pandas or polars frame, or None."""
    if isinstance(data, Columns):
        return data
    if isinstance(data, str | PathLike):
        return read_file(Path(data))
    return read_object({} if data is None else data, "the data", has_text=True)
