"""A TeX formula as MathML Core, which browsers draw with no script and no network."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from . import signs
from .syntax import Node, parse

UNDRAWN = {r"\*", r"\!", r"\displaystyle", r"\textstyle", r"\allowbreak"}


def mathml(tex: str, is_display: bool = False) -> str:
    style = ' displaystyle="true"' if is_display else ""
    return f"<math{style}>{_row(parse(tex))}</math>"


def _row(nodes: Sequence[Node]) -> str:
    drawn = [node for node in nodes if node.head not in UNDRAWN]
    elements = []
    for is_number, run in groupby(enumerate(drawn), lambda pair: pair[1].source.strip() in tuple("0123456789.")):
        if is_number:
            elements.append(f"<mn>{''.join(node.head for _, node in run)}</mn>")
            continue
        for at, node in run:
            is_unary = node.head in ("+", "-") and at > 0 and _opens(drawn[at - 1])
            elements.append(f'<mo form="prefix">{signs.BINARY[node.head]}</mo>' if is_unary else _scripted(node))
            if _is_operator(node):
                elements[-1] = _spaced(elements[-1], drawn[max(at - 1, 0) : at], drawn[at + 1 : at + 2])
    return f"<mrow>{''.join(elements)}</mrow>"


def _opens(node: Node) -> bool:
    head = node.parts[0].head if node.head in signs.SIZES else node.head
    return head in signs.OPENING or head in signs.RELATIONS or head == ","


def _is_operator(node: Node) -> bool:
    return node.head in signs.OPERATORS or node.head == r"\operatorname"


def _spaced(operator: str, before: Sequence[Node], after: Sequence[Node]) -> str:
    """TeX's thin spaces, as in "a log x"."""
    thin = '<mspace width="0.17em"/>'
    follows_term = any(not _opens(node) and node.head not in signs.BINARY for node in before)
    return thin * follows_term + operator + thin * any(not _opens(node) for node in after)


def _scripted(node: Node) -> str:
    scripts = [_scripted(script) for script in (node.below, node.above) if script]
    if not scripts:
        return _base(node)
    is_stacked = node.head in signs.WITH_LIMITS or (node.head in signs.LARGE and "int" not in node.head)
    below, above = ("under", "over") if is_stacked else ("sub", "sup")
    tag = "m" + below * bool(node.below) + above * bool(node.above)
    return f"<{tag}>{_base(node)}{''.join(scripts)}</{tag}>"


def _base(node: Node) -> str:
    head, parts = node.head, node.parts
    if head == "{":
        return _row(parts)
    if head in signs.WORDS:
        words = escape(node.words).replace(" ", "\u00a0")
        return f"<mtext>{words}</mtext>" if head.startswith(r"\text") else f'<mi mathvariant="normal">{words}</mi>'
    if head in signs.FRACTIONS:
        style = ' displaystyle="false"' * (head == r"\tfrac")
        return f"<mfrac{style}>{_scripted(parts[0])}{_scripted(parts[1])}</mfrac>"
    if head == r"\sqrt":
        return f"<msqrt>{_row(parts)}</msqrt>"
    if head in signs.ACCENTS:
        return f'<mover accent="true">{_row(parts)}<mo stretchy="false">{signs.ACCENTS[head]}</mo></mover>'
    if head in signs.ALPHABETS:
        return _lettered(parts[0], signs.ALPHABETS[head])
    if head in signs.SIZES:
        size = f'minsize="{signs.SIZES[head]}em" maxsize="{signs.SIZES[head]}em" lspace="0" rspace="0"'
        return f'<mrow><mo stretchy="true" symmetric="true" {size}>{escape(signs.BRACKETS[parts[0].head])}</mo></mrow>'
    return _sign(head)


def _sign(head: str) -> str:
    if head in signs.SPACES:
        return f'<mspace width="{signs.SPACES[head]}em"/>'
    if head in signs.BRACKETS:
        return f'<mo stretchy="false" lspace="0" rspace="0">{signs.BRACKETS[head]}</mo>'
    if head in signs.WITH_LIMITS:
        return f'<mo movablelimits="true" lspace="0" rspace="0">{head[1:]}</mo>'
    if head in signs.OPERATORS:
        return f"<mi>{head[1:]}</mi>"
    if sign := signs.BINARY.get(head) or signs.RELATIONS.get(head) or signs.LARGE.get(head) or (head in ",;" and head):
        return f'<mo stretchy="false">{escape(sign)}</mo>'
    letter = signs.LETTERS.get(head, head)
    if letter.startswith("\\"):
        return f"<merror><mtext>{escape(letter)}</mtext></merror>"
    if letter.isdigit():
        return f"<mn>{letter}</mn>"
    upright = ' mathvariant="normal"' if head in signs.GREEK and letter.isupper() else ""
    return f"<mi{upright}>{escape(letter)}</mi>"


def _lettered(node: Node, alphabet: str) -> str:
    heads = [part.head for part in node.parts] if node.head == "{" else [node.head]
    if not all(head.isalnum() or head in signs.GREEK for head in heads):
        return _scripted(node)
    return f"<mi>{''.join(signs.in_alphabet(signs.GREEK.get(head, head), alphabet) for head in heads)}</mi>"
