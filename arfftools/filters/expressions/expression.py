"""An expression, checked against a header and ready to be computed on its rows."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from arfftools.data.core.labels import no_such_label
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Attribute, Schema
from arfftools.data.core.selection import name_hint
from arfftools.data.core.texts import parse_number
from arfftools.filters import ids
from arfftools.filters.expressions.functions import FUNCTIONS
from arfftools.filters.expressions.parser import COMPARISONS, Node, error_at, parse
from arfftools.filters.expressions.terms import Cells, Inputs, Term, constant, is_gap
from arfftools.filters.ids import READ_DATES, parse_moment
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError, OptionError, counted, nearest, quoted, warn

_KINDS = {
    "numeric": "a number",
    "nominal": "a label",
    "string": "text",
    "date": "a date",
    "duration": "a difference of dates",
}
_FULL_DATE_FORMAT = f"{DEFAULT_DATE_FORMAT}.SSS"
_BARE_DATE = re.compile(r"\d+[-/]\d+[-/]\d+")


class Expression:
    """The text of `source` from `start` on, for rows under this header.

    `aliases` are further names, each for a column like the attribute given. `names` lists the
    columns and aliases that it reads, and `term` says what kind of value it gives.
    """

    def __init__(
        self,
        source: str,
        schema: Schema,
        start: int = 0,
        aliases: Mapping[str, Attribute] | None = None,
    ) -> None:
        self.source = source
        self._schema = schema
        self._start = start
        self._aliases = aliases or {}
        self.names: set[str] = set()
        self.counts_rows = False
        self._tree = parse(source, start)
        self.term = self._term(self._tree)
        if self.term.kind == "duration":
            raise self._wrong_kind(self._tree, self.term, "a number")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle the text, since the terms are closures."""
        return Expression, (self.source, self._schema, self._start, self._aliases)

    def as_test(self) -> "Expression":
        """Require that it gives true or false, and return it. Any number but 0 is true."""
        self.term = self._number(self._tree, "true or false")
        return self

    def compute(self, inputs: Inputs, impossible: Counter[str]) -> Cells:
        """Compute each row's value. Results such as log(-1) are missing, and are counted."""
        with np.errstate(all="ignore"):
            cells = self.term.compute(inputs)
        if inputs.is_impossible.any():
            impossible[self.source] += int((inputs.is_impossible & is_gap(cells)).sum())
        return cells

    def _term(self, node: Node) -> Term:
        if node.kind == "number":
            return Term("numeric", constant(float(node.text)))
        if node.kind == "text":
            return Term("nominal", constant(node.text), (node.text,))
        if node.kind == "missing":
            return Term("missing", constant(math.nan))
        if node.kind == "name":
            return self._column(node)
        if node.kind == "chain":
            return self._chain(node)
        if node.kind == "so far":
            return self._so_far
        special: dict[str, Callable[[Node], Term]] = {
            "and": self._logic,
            "or": self._logic,
            "if": self._if,
            "missing": self._missing,
            "row": self._row,
        }
        node = node._replace(text=node.text.lower())
        if node.text in special:
            return special[node.text](node)
        if node.text not in FUNCTIONS:
            known = [name for name in (*FUNCTIONS, *special) if name.isidentifier()]
            hint = nearest(node.text, known, "an attribute with ( in its name goes in `backticks`")
            raise self._error(node, f"no function is named {quoted(node.text)}; {hint}")
        return self._function(node)

    def _column(self, node: Node) -> Term:
        name = node.text
        schema = self._schema
        if name not in self._aliases and name not in schema.positions:
            if name == "row":
                return self._row(node)
            hint = name_hint(name, schema.names, "`arfftools info` lists them")
            if any(name in attribute.labels for _, attribute in schema.listed_attributes()):
                hint = f"a label goes in quotes, as in {quoted(name)}"
            raise self._error(node, f"no attribute is named {quoted(name)}; {hint}")
        attribute = self._aliases.get(name) or schema.attributes[schema.positions[name]]
        if attribute.kind == "relational":
            raise self._error(node, f"{quoted(name)} is relational, and has no single value")
        self.names.add(name)
        return Term(
            attribute.kind,
            lambda inputs: inputs.columns[name],
            attribute.labels,
            attribute.date_format,
        )

    def _chain(self, node: Node) -> Term:
        """Build the operations of a chain, to be computed in a loop and not by recursion.

        An operation takes its left side first, so a chain on its right may overwrite "so far".
        """
        operations = []
        for operation in node.arguments:
            operations.append(self._term(operation))
            self._so_far: Term = operations[-1]._replace(compute=lambda inputs: inputs.so_far)

        def compute(inputs: Inputs) -> Cells:
            for operation in operations:
                inputs.so_far = operation.compute(inputs)
            return inputs.so_far

        return operations[-1]._replace(compute=compute)

    def _function(self, node: Node) -> Term:
        name = node.text
        function = FUNCTIONS[node.text]
        self._require_arguments(node, function.least, function.most)
        pairs = [(argument, self._term(argument)) for argument in node.arguments]
        terms = [term for _, term in pairs]
        dates = [term for term in terms if term.kind == "date"]
        result = Term("numeric", constant(math.nan))
        if name == "days" and [term.kind for term in terms] == ["duration"]:
            pass
        elif function.takes == "date" or (dates and name in (*COMPARISONS, "-", "min", "max")):
            terms = [self._as_date(*pair, dates) for pair in pairs]
            if name == "-":
                result = result._replace(kind="duration")
            elif name in ("min", "max"):
                result = result._replace(kind="date", date_format=_common_format(terms))
        elif function.takes == "text":
            terms = [self._as_text(*pair) for pair in pairs]
        elif name in ("==", "!=") and all(term.is_text for term in terms):
            self._require_label(node.arguments[0], terms[1])
            self._require_label(node.arguments[1], terms[0])
        elif name in COMPARISONS and any(term.kind == "missing" for term in terms):
            raise self._error(node, "nothing compares with a missing value; write missing(NAME)")
        else:
            terms = [self._as_number(*pair) for pair in pairs]
        return result._replace(compute=lambda inputs: _call(function.compute, terms, inputs))

    def _logic(self, node: Node) -> Term:
        """Build `and` or `or`. As in SQL, one side can decide it though the other is missing."""
        sides = [self._number(argument, "true or false") for argument in node.arguments]
        self._require_arguments(node, 2, 2)
        decisive = float(node.text == "or")

        def compute(inputs: Inputs) -> Cells:
            left, right = (np.sign(np.abs(side.compute(inputs))) for side in sides)
            return np.where((left == decisive) | (right == decisive), decisive, left * right)

        return Term("numeric", compute)

    def _if(self, node: Node) -> Term:
        """Build if(TEST, THEN, OTHERWISE), with any number of pairs of a test and its value."""
        if len(node.arguments) < 3 or not len(node.arguments) % 2:
            raise self._error(node, "write if(TEST, THEN, OTHERWISE); more pairs may come first")
        tests = [self._number(test, "true or false") for test in node.arguments[:-1:2]]
        choices, result = self._alike([*node.arguments[1::2], node.arguments[-1]])

        def compute(inputs: Inputs) -> Cells:
            cells = constant(None if result.is_text else math.nan)(inputs)
            is_open = np.ones(len(inputs), dtype=bool)
            for test, choice in zip([*tests, Term("numeric", constant(1.0))], choices, strict=True):
                truths = _only_for(is_open, test, inputs)
                is_chosen = is_open & (np.abs(truths) > 0)
                np.copyto(cells, _only_for(is_chosen, choice, inputs), where=is_chosen)
                is_open &= truths == 0
            return cells

        return result._replace(compute=compute)

    def _alike(self, nodes: Sequence[Node]) -> tuple[list[Term], Term]:
        """Bring these values to one kind, and give a term of that kind too."""
        pairs = [(node, self._term(node)) for node in nodes]
        known = [term for _, term in pairs if term.kind != "missing"]
        if dates := [term for term in known if term.kind == "date"]:
            terms = [self._as_date(*pair, dates) for pair in pairs]
            return terms, dates[0]._replace(date_format=_common_format(terms))
        if not known or not all(term.is_text for term in known):
            terms = [self._as_number(*pair) for pair in pairs]
            return terms, terms[0]
        terms = [self._as_text(*pair) for pair in pairs]
        if any(term.kind == "string" for term in known):
            return terms, known[0]._replace(kind="string", labels=())
        # A column's labels come first, so that filling its gaps keeps their order.
        ordered = sorted(pairs, key=lambda pair: pair[0].kind != "name")
        labels = dict.fromkeys(label for _, term in ordered for label in term.labels)
        return terms, known[0]._replace(labels=tuple(labels))

    def _missing(self, node: Node) -> Term:
        self._require_arguments(node, 1, 1)
        term = self._term(node.arguments[0])
        return Term("numeric", lambda inputs: is_gap(term.compute(inputs)).astype(float))

    def _row(self, node: Node) -> Term:
        self._require_arguments(node, 0, 0)
        self.counts_rows = True
        return Term("numeric", lambda inputs: inputs.row_numbers)

    def _number(self, node: Node, wanted: str) -> Term:
        return self._as_number(node, self._term(node), wanted)

    def _as_number(self, node: Node, term: Term, wanted: str = "a number") -> Term:
        """Take a term as numbers. Labels may do: a scored class of whole numbers has them."""
        if term.kind in ("numeric", "missing"):
            return Term("numeric", term.compute)
        if self._is_id(node, term):
            return Term("numeric", lambda inputs: ids.as_numbers(term.compute(inputs), node.text))
        if term.kind != "nominal" or any(math.isnan(parse_number(text)) for text in term.labels):
            raise self._wrong_kind(node, term, wanted)

        return Term("numeric", lambda inputs: ids.parse_each(term.compute(inputs), parse_number))

    def _as_date(self, node: Node, term: Term, dates: Sequence[Term]) -> Term:
        """Take a term as dates. Quoted text is in the format of the `dates` beside it, or ISO."""
        pattern = dates[0].date_format if dates else DEFAULT_DATE_FORMAT
        if node.kind == "text":
            moment = float(parse_moment(pattern, node.text))
            if math.isnan(moment):
                raise self._error(node, f"{quoted(node.text)} is no date; write '2024-12-31'")
            is_written = _can_write(pattern, moment)
            return Term("date", constant(moment), (), pattern if is_written else _FULL_DATE_FORMAT)
        if self._is_id(node, term):
            return _id_as_dates(node.text, term, ids.date_pattern(self._schema))
        if term.kind not in ("date", "missing"):
            raise self._wrong_kind(node, term, "a date")
        return term if term.kind == "date" else Term("date", term.compute, (), pattern)

    def _is_id(self, node: Node, term: Term) -> bool:
        """Tell whether this names an id that is held as text, though it may be numbers or dates."""
        if node.kind != "name" or term.kind != "string":
            return False
        attribute = self._aliases.get(node.text)
        attribute = attribute or self._schema.attributes[self._schema.positions[node.text]]
        return attribute.mark == "id"

    def _as_text(self, node: Node, term: Term) -> Term:
        if not term.is_text and term.kind != "missing":
            raise self._wrong_kind(node, term, "text")
        return term if term.is_text else Term("nominal", constant(None))

    def _require_label(self, node: Node, other: Term) -> None:
        """Refuse a quoted label that the other side cannot have: it is most likely misspelt."""
        if node.kind == "text" and other.kind == "nominal" and node.text not in other.labels:
            error = no_such_label(node.text, other.labels, "the other side")
            raise self._error(node, str(error))

    def _require_arguments(self, node: Node, least: int, most: float) -> None:
        if least <= len(node.arguments) <= most:
            return
        if most == least:
            takes = counted(least, "argument")
        elif math.isinf(most):
            takes = f"{least} or more arguments"
        else:
            takes = f"{least} or {most} arguments"
        raise self._error(node, f"{node.text} takes {takes}, not {len(node.arguments)}")

    def _wrong_kind(self, node: Node, term: Term, wanted: str) -> OptionError:
        subject = "this" if node.kind in ("call", "chain", "so far") else quoted(node.text)
        hint = ""
        if term.kind in ("date", "duration") and wanted == "a number":
            hint = "; days(END - START) counts days"
        elif term.is_text and wanted == "a date":
            hint = f"; {READ_DATES}"
        elif wanted == "a date" and (day := self._unquoted_date_at(node)):
            is_iso = not math.isnan(parse_moment(DEFAULT_DATE_FORMAT, day))
            hint = f"; a date goes in quotes, as in {quoted(day if is_iso else '2024-12-31')}"
        elif term.is_text and node.kind == "name":
            hint = "; it can be compared with a quoted label, by == or !="
        return self._error(node, f"{subject} is {_KINDS[term.kind]}, not {wanted}{hint}")

    def _unquoted_date_at(self, node: Node) -> str | None:
        """Find a date such as 2024-12-31 that, without quotes, was read as two subtractions."""
        days = _BARE_DATE.finditer(self.source)
        return next((day[0] for day in days if day.start() <= node.start < day.end()), None)

    def _error(self, node: Node, cause: str) -> OptionError:
        return error_at(self.source, node.start, cause)


def warn_of_impossible(impossible: Counter[str]) -> None:
    """Warn once for each expression in which `Expression.compute` counted such results."""
    for source, count in (+impossible).items():
        warn(
            f"{quoted(source)} has {counted(count, 'impossible result')}, such as the log of 0 "
            "or a division by 0, now missing",
            f"{quoted(source)} has impossible results, such as the log of 0, now missing",
        )


def _id_as_dates(name: str, term: Term, pattern: str) -> Term:
    def compute(inputs: Inputs) -> Cells:
        return ids.as_moments(term.compute(inputs), name, pattern)

    return Term("date", compute, (), _FULL_DATE_FORMAT)


def _call(compute: Callable[..., Cells], terms: Sequence[Term], inputs: Inputs) -> Cells:
    arguments = [term.compute(inputs) for term in terms]
    has_gap = np.logical_or.reduce([is_gap(cells) for cells in arguments])
    cells = np.asarray(compute(*arguments), dtype=float)
    is_finite = np.isfinite(cells)
    inputs.is_impossible |= ~(is_finite | has_gap)
    return np.where(is_finite & ~has_gap, cells, np.nan)


def _only_for(rows: Cells, term: Term, inputs: Inputs) -> Cells:
    """Compute the term, counting an impossible value only in these rows."""
    before = inputs.is_impossible.copy()
    cells = term.compute(inputs)
    inputs.is_impossible &= before | rows
    return cells


def _common_format(dates: Sequence[Term]) -> str:
    """Choose a pattern that can write any of these dates."""
    patterns = {term.date_format for term in dates}
    return patterns.pop() if len(patterns) == 1 else _FULL_DATE_FORMAT


def _can_write(pattern: str, moment: float) -> bool:
    try:
        date_format(pattern).format(moment)
    except DataError:
        return False
    return True
