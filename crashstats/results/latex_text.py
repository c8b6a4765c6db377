"""Text that stays text in LaTeX and BibTeX."""

_COMMANDS = {
    **{mark: f"\\{mark}" for mark in "&%$#_"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # these would be read as part of a line break
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ",
    "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$", "∞": r"$\infty$", "→": r"$\to$", "≠": r"$\neq$",
    "ρ": r"$\rho$", "χ": r"$\chi$", "κ": r"$\kappa$", "α": r"$\alpha$", "Δ": r"$\Delta$",
}  # fmt: skip
_TABLE = str.maketrans(_COMMANDS)


def latex_text(text: str) -> str:
    return text.translate(_TABLE)
