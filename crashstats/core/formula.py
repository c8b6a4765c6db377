"""Model formulas, in R's notation. No part of one is ever run as code.

Python's parser gives a syntax tree, which is held to a whitelist. formulaic then expands the
terms, and is shown only operators and names of our own making.
"""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from crashstats.core.expressions import FUNCTIONS, column_nodes, is_arithmetic, written
from crashstats.errors import DataError, suggestion
from crashstats.levels import level_name
from crashstats.parallel import importing

Term = tuple[str, ...]

_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]+)` | (?P<text>"[^"]*"|'[^']*')
    | (?P<kept>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?!\w) | [^\W\d][\w.]*(?=\s*[(=]) | [-+*/(),=])
    | (?P<name>[^\W\d][\w.]*) | (?P<other>\s+|.)""",
    re.VERBOSE,
)
_AS_PYTHON = {":": "@", "^": "**", "~": "\n", "": " "}
_FACTORS = ("C", "factor", "relevel")
_MOST_TERMS = 20_000
_ALLOWED = (
    f"A formula may hold columns, + - * / : ^, {'(), '.join(FUNCTIONS)}(), ns(x, 4), C(x), "
    'relevel(x, ref="a") and offset(). Put `backticks` around an unusual name.'
)


@dataclass(frozen=True)
class Variable:
    """A column or a function of columns. With `df` it is a natural spline, on `knots`.

    `blank` is what its missing values are called, if they are not unknown.
    """

    expression: ast.expr
    df: int = 0
    knots: tuple[float, ...] = ()
    blank: str | None = None

    @property
    def name(self) -> str:
        return f"ns({written(self.expression)}, {self.df})" if self.df else written(self.expression)

    @property
    def columns(self) -> list[str]:
        return [node.id for node in column_nodes(self.expression)]

    def label(self, column_label: Callable[[str], str]) -> str:
        """Return what a table prints for it."""
        match self.expression:
            case ast.Call(ast.Name("I"), [inner]):
                text = re.sub(r"\^2(?![\d.])", "²", written(inner, column_label))
            case whole:
                text = written(whole, column_label)
        return f"{text} (spline)" if self.df else text


@dataclass(frozen=True)
class Formula:
    """Each of `terms` is a tuple of the names of `variables`. There is always an intercept.

    `factors` has the columns that are declared to be factors, with any stated reference level.
    `numbers` has those that it names anywhere without that declaration.
    """

    outcome: str | None
    variables: dict[str, Variable]
    terms: list[Term]
    offsets: tuple[Variable, ...] = ()
    factors: dict[str, str | None] = field(default_factory=dict)
    numbers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, columns: Iterable[str], interactions: Sequence[Sequence[str]] = ()) -> Self:
        """Return the formula of those columns' main effects, and of pairs of them."""
        variables = {name: Variable(ast.Name(name)) for name in columns}
        pairs: dict[frozenset[str], Term] = {}
        for pair in interactions:
            names = _pair(pair, variables)
            pairs.setdefault(frozenset(names), names)
        return cls(None, variables, [*((name,) for name in variables), *pairs.values()])

    @property
    def columns(self) -> list[str]:
        """The columns of the right side, each once."""
        parts = [*self.variables.values(), *self.offsets]
        return list(dict.fromkeys(name for part in parts for name in part.columns))

    def without(self, column: str) -> Self:
        variables = {k: v for k, v in self.variables.items() if column not in v.columns}
        terms = [term for term in self.terms if set(term) <= set(variables)]
        return replace(self, variables=variables, terms=terms)

    def crossed_with(self, column: str) -> Self:
        """Return the formula in which every coefficient varies with a new column."""
        variables = {column: Variable(ast.Name(column))} | self.variables
        terms = [(column,), *self.terms, *((*term, column) for term in self.terms)]
        return replace(self, variables=variables, terms=terms)


def formula_columns(text: str) -> list[str]:
    """Return the columns that a valid formula names: its outcome first, if it has one."""
    formula = parse_formula(text)
    return list(dict.fromkeys([*filter(None, [formula.outcome]), *formula.columns]))


def parse_formula(text: str) -> Formula:
    """Return a formula, with or without its left side, or refuse it."""
    try:
        return _Parser().parse(text)
    except SyntaxError, RecursionError, MemoryError:
        raise DataError(f'The formula "{text}" cannot be read. {_ALLOWED}') from None
    except DataError as error:
        raise DataError(f'In the formula "{text}": {error}') from None


@dataclass
class _Parser:
    """`names` has the column that each placeholder stands for. `spans` are where variables lie."""

    names: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    offsets: dict[str, Variable] = field(default_factory=dict)
    factors: dict[str, str | None] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)
    spans: list[tuple[int, int | None, str]] = field(default_factory=list)

    def parse(self, text: str) -> Formula:
        *left, right = (side.strip() for side in _TOKEN.sub(self._masked, text).split("\n"))
        if left not in ([], [""]) and (len(left) > 1 or left[0] not in self.names):
            raise DataError("the left side must be the name of one column, before one ~.")
        if self._walk(ast.parse(right, mode="eval").body) > _MOST_TERMS:
            raise DataError("there are too many terms.")
        terms = self._terms(right)
        if any(len(term) > 1 and set(term) & set(self.offsets) for term in terms):
            raise DataError("an offset cannot be part of an interaction.")
        offsets = tuple(self.offsets[term[0]] for term in terms if term[0] in self.offsets)
        terms = [term for term in terms if term[0] not in self.offsets]
        outcome = self.names.get(left[0]) if left else None
        return Formula(
            outcome, self.variables, terms, offsets, self.factors, frozenset(self.numbers)
        )

    def _masked(self, token: re.Match[str]) -> str:
        """Return a token as Python would write it, with a placeholder for a column's name."""
        if name := token["quoted"] or token["name"]:
            self.names[placeholder := f"_{len(self.names)}"] = name
            return f" {placeholder} "
        if token["text"]:
            return ascii(token["text"][1:-1])
        if token["kept"]:
            return token["kept"]
        if token["other"].strip() not in _AS_PYTHON:
            raise DataError(f'"{token["other"]}" is not allowed. {_ALLOWED}')
        return _AS_PYTHON[token["other"].strip()]

    def _walk(self, node: ast.expr) -> int:
        """Note the variables under a node, and return the most terms that it can expand to."""
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return self._walk(left) + self._walk(right)
            case ast.BinOp(left, ast.Mult() | ast.MatMult() | ast.Div() as operator, right):
                extra = not isinstance(operator, ast.MatMult)
                return (self._walk(left) + extra) * (self._walk(right) + extra) - extra
            case ast.BinOp(ast.BinOp() as left, ast.Pow(), ast.Constant(int(power))) if power < 9:
                return int(self._walk(left) ** power)
            case ast.BinOp(op=ast.Pow()):
                raise DataError("write a power as I(x^2). Outside I(), ^ crosses a sum of terms.")
            case ast.Constant(0 | 1) | ast.UnaryOp(ast.USub(), ast.Constant(1)):
                return 1
        self.spans.append((node.col_offset, node.end_col_offset, self._variable(node)))
        return 1

    def _variable(self, node: ast.expr) -> str:
        """Note a variable, and return its name."""
        match node:
            case ast.Call(ast.Name("offset"), [inner], []):
                offset = Variable(self._expression(inner))
                self.offsets[name := f"offset({offset.name})"] = offset
                return name
            case ast.Call(ast.Name(function)) if function in _FACTORS:
                variable = Variable(ast.Name(self._factor(node), ast.Load()))
            case ast.Call(ast.Name("ns"), [inner, ast.Constant(int(df))], []) | ast.Call(
                ast.Name("ns"), [inner], [ast.keyword("df", ast.Constant(int(df)))]
            ) if 0 < df <= 100:
                variable = Variable(self._expression(inner), df)
            case _:
                variable = Variable(self._expression(node))
        first = self.variables.setdefault(variable.name, variable)
        if ast.dump(first.expression) != ast.dump(variable.expression):
            raise DataError(f"{variable.name} stands for two things. Rename the column.")
        return variable.name

    def _expression(self, node: ast.expr) -> ast.expr:
        """Return a tree of arithmetic on columns, with their own names put back."""
        columns = column_nodes(node)
        if not (is_arithmetic(node) and columns and all(c.id in self.names for c in columns)):
            raise self._refusal(node)
        for column in columns:
            column.id = self.names[column.id]
            self.numbers.add(column.id)
        return node

    def _factor(self, node: ast.expr) -> str:
        """Note a factor and any reference level, and return its column."""
        match node:
            case ast.Name(placeholder) if placeholder in self.names:
                self.factors.setdefault(self.names[placeholder], None)
                return self.names[placeholder]
            case ast.Call(ast.Name("C" | "factor"), [inner], []):
                return self._factor(inner)
            case ast.Call(ast.Name("relevel"), [inner, *rest], keywords):
                column, level = self._factor(inner), self._reference(node, rest, keywords)
            case ast.Call(ast.Name("C"), [inner, ast.Call(coding, rest, keywords)], []) if (
                ast.unparse(coding) in ("Treatment", "contr.treatment")
            ):
                column, level = self._factor(inner), self._reference(node, rest, keywords)
            case _:
                raise self._refusal(node)
        if self.factors[column] not in (None, level):
            raise DataError(f'"{column}" is given two reference levels.')
        self.factors[column] = level
        return column

    def _reference(self, call: ast.expr, given: list[ast.expr], keys: list[ast.keyword]) -> str:
        values = [*given, *(k.value if k.arg in ("ref", "reference", "base") else k for k in keys)]
        match values:
            case [ast.Constant(str(level) | int(level) | float(level))]:
                return level_name(level)
            case [ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number)))]:
                return level_name(-number)
            case [ast.Name(name)] if self.names.get(name, "").title() in ("True", "False"):
                return self.names[name].title()
        raise self._refusal(call)

    def _refusal(self, node: ast.expr) -> DataError:
        text = re.sub(r"\b_\d+\b", lambda name: self.names.get(name[0], name[0]), ast.unparse(node))
        return DataError(f"{text} is not allowed. {_ALLOWED}")

    def _terms(self, source: str) -> list[Term]:
        """Return formulaic's expansion of the right side, lowest order first."""
        with importing:
            import formulaic

        keys = {name: f"v{at}" for at, name in enumerate([*self.variables, *self.offsets])}
        for start, end, name in sorted(self.spans, reverse=True):
            source = source[:start] + keys[name] + source[end:]
        try:
            expanded = formulaic.Formula(source.replace("@", ":"))
        except formulaic.errors.FormulaicError:
            raise SyntaxError from None
        names = {key: name for name, key in keys.items()}
        terms = [tuple(names.get(factor.expr, "") for factor in t.factors) for t in expanded]
        if terms[:1] != [("",)] or not all(map(all, terms[1:])):
            raise DataError("a model always has its intercept. Take out the 0 or the 1.")
        return terms[1:]


def _pair(pair: Sequence[str], variables: Iterable[str]) -> Term:
    if isinstance(pair, str) or len(pair) != 2 or pair[0] == pair[1]:
        raise DataError(
            f"The interaction {pair!r} is not a pair of different variables. "
            'Write, for example, interactions=[("light", "speed")].'
        )
    for name in map(str, pair):
        if name not in variables:
            raise DataError(
                f'"{name}" is in an interaction but not among the variables. '
                f"{suggestion(name, variables)}"
            )
    return tuple(map(str, pair))
