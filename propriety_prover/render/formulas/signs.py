"""The TeX commands that a formula may use, with the character that each one draws."""

import unicodedata


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


GREEK = _table(r"""
    \alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ \vartheta ϑ \iota ι \kappa κ
    \lambda λ \mu μ \nu ν \xi ξ \pi π \varpi ϖ \rho ρ \varrho ϱ \sigma σ \varsigma ς \tau τ \upsilon υ \phi ϕ \varphi φ
    \chi χ \psi ψ \omega ω \Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Upsilon Υ \Phi Φ \Psi Ψ \Omega Ω
""")
LETTERS = GREEK | _table(r"""
    \infty ∞ \ell ℓ \partial ∂ \nabla ∇ \emptyset ∅ \varnothing ∅ \top ⊤ \bot ⊥ \prime ′ \dagger † \hbar ℏ \forall ∀
    \exists ∃ \neg ¬ \ldots … \dots … \cdots ⋯ \vdots ⋮ \ddots ⋱ \square □ \# # \% % \_ _ / / ! ! . . ' ′
""")
BINARY = _table(r"""
    + + - − * ∗ \pm ± \mp ∓ \times × \cdot ⋅ \ast ∗ \star ⋆ \circ ∘ \cup ∪ \cap ∩ \setminus ∖ \wedge ∧ \vee ∨ \land ∧
    \lor ∨ \oplus ⊕ \otimes ⊗ \odot ⊙
""")
RELATIONS = _table(r"""
    = = < < > > : : \le ≤ \leq ≤ \ge ≥ \geq ≥ \ne ≠ \neq ≠ \in ∈ \notin ∉ \ni ∋ \sim ∼ \simeq ≃ \approx ≈ \asymp ≍
    \propto ∝ \equiv ≡ \to → \rightarrow → \leftarrow ← \mapsto ↦ \downarrow ↓ \uparrow ↑ \Rightarrow ⇒ \implies ⟹
    \iff ⟺ \Leftrightarrow ⇔ \longrightarrow ⟶ \subset ⊂ \subseteq ⊆ \supset ⊃ \supseteq ⊇ \mid ∣ \perp ⊥ \ll ≪ \gg ≫
    \lesssim ≲ \gtrsim ≳ \preceq ⪯ \succeq ⪰ \prec ≺ \succ ≻ \colon :
""")
OPENING = _table(r"( ( [ [ \{ { \lvert | \lVert ‖ \langle ⟨ \lfloor ⌊ \lceil ⌈")
CLOSING = _table(r") ) ] ] \} } \rvert | \rVert ‖ \rangle ⟩ \rfloor ⌋ \rceil ⌉")
BRACKETS = OPENING | CLOSING | _table(r"| | \| ‖ \vert | \Vert ‖")
LARGE = _table(r"\sum ∑ \prod ∏ \int ∫ \iint ∬ \bigcup ⋃ \bigcap ⋂")
ACCENTS = _table(r"""
    \hat ˆ \widehat ˆ \bar ¯ \overline ‾ \tilde ˜ \widetilde ˜ \dot ˙ \ddot ¨ \check ˇ \vec →
""")
WITH_LIMITS = {rf"\{name}" for name in ("min", "max", "inf", "sup", "lim", "liminf", "limsup")}
OPERATORS = WITH_LIMITS | {
    rf"\{name}" for name in ("exp", "log", "ln", "det", "dim", "ker", "sin", "cos", "tan", "sinh", "cosh", "tanh", "Pr")
}
# Widths in em. `\*` is where the printer allows a product to break.
SPACES = {r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, r"\ ": 0.33, "~": 0.33, r"\quad": 1, r"\qquad": 2, r"\!": 0, r"\*": 0}
# Heights in em, of \bigl( and its kin.
SIZES = {rf"\{size}{side}": height for size, height in [("big", 1.2), ("Big", 1.8), ("bigg", 2.4), ("Bigg", 3.0)]
         for side in ("", "l", "r", "m")}  # fmt: skip
# How Unicode names the letters of each alphabet.
ALPHABETS = {r"\mathbb": "DOUBLE-STRUCK", r"\mathcal": "SCRIPT", r"\mathbf": "BOLD", r"\boldsymbol": "BOLD ITALIC",
             r"\mathsf": "SANS-SERIF"}  # fmt: skip
WORDS = {r"\text", r"\textrm", r"\texttt", r"\mathrm", r"\mathit", r"\operatorname"}
FRACTIONS = {r"\frac", r"\tfrac"}

COMMAND_OF = {sign: command for table in (LARGE, RELATIONS, BINARY, LETTERS) for command, sign in table.items()}


def in_alphabet(character: str, alphabet: str) -> str:
    """A letter or digit as Unicode's double-struck, script or bold one, where there is one."""
    name = unicodedata.name(character, "").replace("LATIN ", "").replace("GREEK ", "").replace("LETTER ", "")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character
