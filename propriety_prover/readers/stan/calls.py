"""Calls of the program's own functions and of Stan's, and the statement `~`."""

from collections.abc import Sequence

from lark import Tree

from ...model.source import InputError
from ..limits import MAX_NESTING
from . import scalars as s
from .algebra import exp
from .containers import Value, holds_integers, names_in_value
from .densities import GLMS, SPELLINGS, if_empty, log_probability
from .library import FUNCTIONS
from .names import OF_DISTRIBUTION
from .program import Program
from .rejections import CHECKS, computed, perhaps_dropped
from .scalars import AlwaysFails, Unmodelled
from .statements import Jump, Statements
from .types import declared, promoted, promotions

_KEEPS_TYPE = ("abs", "min", "max", "sum", "prod")
_COUNTS = ("size", "rows", "cols", "num_elements", "dims", "to_int", "int_step", "is_inf", "is_nan", "rank", "choose")
_OPERATIONS = {"lcdf": "lcdf", "cdf_log": "lcdf", "cdf": "lcdf", "lccdf": "lccdf", "ccdf_log": "lccdf"}


class Interpreter(Statements):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._functions: dict[str, list[Tree]] = {}
        for function in program.functions:
            if function.children[-1:] and getattr(function.children[-1], "data", "") == "block":
                self._functions.setdefault(str(function.children[1]), []).append(function)
        self._depth = 0

    def call(self, name: str, arguments: Sequence[Tree]) -> Value:
        if name in ("reduce_sum", "reduce_sum_static") and len(arguments) >= 3:
            whole, _, *shared = map(self.value, arguments[1:])
            return self._apply(str(arguments[0].children[0]), [whole, 1, FUNCTIONS["size"](whole), *shared])
        if not (name in self._functions or name in FUNCTIONS or OF_DISTRIBUTION.fullmatch(name)):
            raise Unmodelled(f"the function {name}")
        return self._apply(name, list(map(self.value, arguments)))

    def gives_real(self, name: str, takes_real: bool) -> bool:
        if name in self._functions:
            return getattr(declared(self, self._functions[name][0].children[0], is_sized=False), "word", "") == "real"
        return takes_real if name in _KEEPS_TYPE else name not in _COUNTS

    def _apply(self, name: str, values: list[Value]) -> Value:
        if name.endswith(("_lupdf", "_lupmf")):
            return s.add(self._apply(f"{name[:-5]}lp{name[-2:]}", values), s.DROPPED)
        if (function := self._overload(name, values)) is not None:
            return self._inline(function, values)
        if name in FUNCTIONS:
            value = FUNCTIONS[name](*values)
            for check in CHECKS[name](value, *values) if name in CHECKS else ():
                self.add(check)
            return value
        if (parts := OF_DISTRIBUTION.fullmatch(name)) is None or name in self._functions:
            raise InputError(f"No function {name} takes these arguments.", None, "Check their number and types.")
        value = log_probability(op := _OPERATIONS.get(parts[2], "law"), parts[1], values)
        self.add(computed(value))
        self.add(if_empty(op, parts[1], values))
        return exp(value) if parts[2] == "cdf" else value

    def _overload(self, name: str, values: list[Value]) -> Tree | None:
        def cost(function: Tree) -> float:
            stated = tuple(declared(self, part.children[0], is_sized=False) for part in function.children[2:-1])
            return promotions(tuple(values), stated)

        best = min(self._functions.get(name, ()), key=cost, default=None)
        return best if best is not None and cost(best) < float("inf") else None

    def _inline(self, function: Tree, values: list[Value]) -> Value:
        if self._depth >= MAX_NESTING:
            raise AlwaysFails(f"calls nested more than {MAX_NESTING} deep")
        result, _, *arguments, body = function.children
        own = {
            str(argument.children[1]): promoted(value, declared(self, argument.children[0], is_sized=False))
            for argument, value in zip(arguments, values, strict=True)
        }
        saved = self.variables, self.types, self._depth
        self.variables, self.types, self._depth = own, {}, self._depth + 1
        try:
            self._block(*body.children)
        except Jump as jump:
            if jump.kind != "return":
                raise
            return None if jump.value is None else promoted(jump.value, declared(self, result, is_sized=False))
        finally:
            self.variables, self.types, self._depth = saved
        return None

    def _tilde(self, outcome: Tree, call: Tree, *truncation: Tree) -> None:
        name, values = str(call.children[0]), list(map(self.value, (outcome, *call.children[1:])))
        own = [full for suffix in ("lpdf", "lpmf", "log") if self._overload(full := f"{name}_{suffix}", values)]
        if own and truncation:
            raise Unmodelled(f"a truncation of {name}")
        if own:
            return self.add(self._apply(own[0], values))
        if name not in SPELLINGS and name not in GLMS:
            raise Unmodelled(f"the distribution {name}")
        ends: list[s.Scalar] = [s.MINUS_INFINITY, s.INFINITY]
        for side, end in enumerate(truncation[0].children[0].children[:2] if truncation else ()):
            ends[side] = ends[side] if end.data == "every" else self.number(end)
        self.add(if_empty("law", name, values))
        law = log_probability("law", name, values, tuple(ends))
        reals = frozenset().union(*(names_in_value(value) for value in values if not holds_integers(value)))
        return self.add(law if truncation or reals & {s.HIDDEN, *self.unknowns} else perhaps_dropped(law))
