"""The value of each kind of expression."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from ...maths.functions import complement
from ...model.domains import is_proved
from ...model.quantities import Quantity
from ..limits import checked, decimal
from . import arrays, functions, logic, subscripts
from .context import Context
from .parsing import Node
from .scope import Scope
from .values import Value


def top_level(scope: Scope) -> Context:
    return Context(scope, _evaluate)


def _evaluate(context: Context, node: Node) -> Value:
    if node.kind not in _KINDS:
        mend = 'Text is compared with a column, as in g == "a".' if node.kind == "STRING" else "Write a number."
        raise node.error(f"{node} cannot stand here.", mend)
    if context.case_axes and not _is_elementwise(node):
        context = replace(context, case=sp.true, case_axes=())
    return _KINDS[node.kind](context, node)


def _is_elementwise(node: Node) -> bool:
    if node.kind == "call":
        return functions.is_elementwise(node)
    return node.kind not in ("entry", "vector") and not any(child.text in ("@", "'") for child in node.children)


def _number(_: Context, node: Node) -> Value:
    return Value(sp.oo if node.text == "∞" else decimal(node.text, node.place))


def _name(context: Context, node: Node) -> Value:
    if node.text in context.locals:
        return Value(context.locals[node.text])
    scope = context.scope
    value, guards = scope.values.get(node.text) or scope.meaning(scope, node)
    for guard in guards if context.case is not sp.true and context.is_final else ():
        if not is_proved(scope.model, guard):
            mend = "A definition must be real throughout. Write it out here, inside the ifelse."
            raise node.error(f"{node} may have no real value outside this case.", mend)
    context.guards.extend(guard for guard in guards if guard not in context.guards)
    if context.is_stated and scope.is_abbreviation(node.text):
        return Value.of(Quantity(node.text, value.shape), value.labels)
    return value


def _signed(context: Context, node: Node) -> Value:
    value = context.value(node[1])
    return replace(value, entry=-value.entry) if node[0].text == "-" else value


def _sum(context: Context, node: Node) -> Value:
    signs = ["+", *(sign.text for sign in node.children[1::2])]

    def add(*terms: sp.Expr) -> sp.Expr:
        if signs == ["+", "-"] and terms[0] == 1:
            return complement(terms[1])
        return sp.Add(*(-term if sign == "-" else term for sign, term in zip(signs, terms, strict=True)))

    return context.elementwise(add, [context.value(child) for child in node.children[::2]], node)


def _product(context: Context, node: Node) -> Value:
    factors = [context.value(node[0])]
    for operator, operand in zip(node.children[1::2], node.children[2::2], strict=True):
        value = context.value(operand)
        if operator.text == "@":
            factors = [arrays.matrix_product(context, multiplied(context, factors, node), value, node)]
        else:
            factors.append(value if operator.text == "*" else functions.power(context, value, _MINUS_ONE, operand))
    return multiplied(context, factors, node)


def multiplied(context: Context, factors: list[Value], node: Node) -> Value:
    def multiply(*terms: sp.Expr) -> sp.Expr:
        coefficient = sp.S.One
        for term in terms:
            coefficient = checked(coefficient * term.as_coeff_Mul()[0], node.place)
        return sp.Mul(*terms)

    return context.elementwise(multiply, factors, node)


def _power(context: Context, node: Node) -> Value:
    base, exponent = context.value(node[0]), context.value(node[1])
    if base.rank == 2 and exponent == _MINUS_ONE:
        raise node.error(f"{node} could mean two things.", f"Write inv({node[0]}), or 1/{node[0]} for each entry.")
    return functions.power(context, base, exponent, node)


def _suffixed(context: Context, node: Node) -> Value:
    value = context.value(node[0])
    if node[1].text == "'":
        if value.rank == 1 and not node.place.source.text[node.place.end :].lstrip().startswith("@"):
            mend = "Write u' @ v for an inner product, and M[i, j] = u[i] * v[j] for an outer one."
            raise node.error("A vector is neither a row nor a column, so this ' would do nothing.", mend)
        return arrays.transposed(value)
    return functions.power(context, value, Value(sp.Integer(2 if node[1].text == "²" else 3)), node)


_MINUS_ONE = Value(sp.S.NegativeOne)
_KINDS: dict[str, Callable[[Context, Node], Value]] = {
    "NUMBER": _number,
    "NAME": _name,
    "signed": _signed,
    "sum": _sum,
    "product": _product,
    "power": _power,
    "suffixed": _suffixed,
    "comparison": logic.indicator,
    "expression": logic.indicator,
    "vector": arrays.literal,
    "entry": subscripts.entry,
    "call": functions.call,
}
