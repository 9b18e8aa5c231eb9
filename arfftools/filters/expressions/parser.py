"""From an expression's text to its tree."""

import math
import re
from typing import Literal, NamedTuple

from arfftools.support.errors import OptionError, quoted

MAX_LENGTH = 200_000  # characters
MAX_DEPTH = 100  # of operations or brackets within one another
_CONTEXT = 20  # characters that a message shows on each side of a fault

# The lookaheads do the work of possessive groups, which Python before 3.11.5 mismatches.
BACKTICKED = r"`(?:[^`]|``)*`(?!`)"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"""|(?P<text>'(?:[^']|'')*'(?!')|"(?:[^"]|"")*"(?!"))"""
    rf"|(?P<name>[^\W\d]\w*|{BACKTICKED})"
    r"|(?P<sign>\*\*|<>|[<>=!]=|[-+*/^%<>=(),?])"
    r"|(?P<stray>\S)"
)
# How tightly each operator binds. `not` takes a whole comparison, and -x^2 is -(x^2).
_NOT = 3
_COMPARISON = 4
_SIGN = 7
_POWER = 8
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_BINDING = {
    "or": 1,
    "and": 2,
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "%": 6,
    "^": _POWER,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
}
_SYNONYMS = {"=": "==", "<>": "!=", "**": "^"}
_WORDS = ("and", "or", "not")
_INSTEAD = {"&": "and", "|": "or", "!": "not"}
_ODD_NAMES = "a name with spaces or signs goes in `backticks`"


class Node(NamedTuple):
    """A token, or an operation with its arguments. `start` is its place in the expression.

    A "chain" such as a + b - c + d is flat, however long. Its arguments are the operations from
    left to right, and in each but the first a node "so far" stands for the result of those before.
    """

    kind: Literal["number", "text", "name", "missing", "call", "chain", "so far", "sign", "end"]
    text: str
    start: int
    arguments: tuple["Node", ...] = ()
    depth: int = 1


def parse(source: str, start: int = 0) -> Node:
    """Parse the expression that runs from `start` to the end of `source` into a tree."""
    if len(source) > MAX_LENGTH:
        raise OptionError(
            f"an expression of {len(source):,} characters is past the limit of {MAX_LENGTH:,}"
        )
    return _Parser(source, start).whole()


def error_at(source: str, place: int, cause: str) -> OptionError:
    """Make an error that shows the place as a number, and as >>> in the text around it."""
    first = max(0, place - _CONTEXT)
    last = place + _CONTEXT
    before = ("..." if first else "") + source[first:place]
    after = source[place:last] + ("..." if last < len(source) else "")
    return OptionError(f"at character {place + 1} of {quoted(f'{before}>>>{after}')}: {cause}")


def unquoted(text: str) -> str:
    """Strip quotes or backticks. Inside them, a doubled one stands for itself."""
    return text[1:-1].replace(text[0] * 2, text[0])


class _Parser:
    def __init__(self, source: str, start: int) -> None:
        self._source = source
        tokens = [self._token(match) for match in _TOKEN.finditer(source, start)]
        self._tokens = [Node("end", "", len(source)), *reversed(tokens)]

    def whole(self) -> Node:
        tree = self._operation(0, 1)
        if self._tokens[-1].kind != "end":
            raise self._unexpected("an operator")
        return tree

    def _token(self, match: re.Match[str]) -> Node:
        kind = match.lastgroup
        text = match[0]
        start = match.start()
        if kind == "number":
            if math.isinf(float(text)):
                raise error_at(self._source, start, "this number is too large")
            return Node("number", text, start)
        if kind == "text":
            return Node("text", unquoted(text), start)
        if kind == "sign" or text.lower() in _WORDS:
            return Node("sign", _SYNONYMS.get(text, text.lower()), start)
        if kind == "name":
            return Node("name", unquoted(text) if text[0] == "`" else text, start)
        if text in "'\"`":
            raise error_at(self._source, start, f"this {text} is never closed")
        hint = f"write `{_INSTEAD[text]}`" if text in _INSTEAD else _ODD_NAMES
        raise error_at(self._source, start, f"{quoted(text)} is no operator; {hint}")

    def _operation(self, binding: int, nesting: int) -> Node:
        """Parse operands that are joined by operators which bind more tightly than `binding`."""
        self._require_shallow(nesting, self._tokens[-1])
        left = self._operand(nesting)
        operations: list[Node] = []
        has_compared = False
        while self._tokens[-1].kind == "sign" and _BINDING.get(self._tokens[-1].text, 0) > binding:
            sign = self._tokens.pop()
            tightness = _BINDING[sign.text]
            if tightness == _COMPARISON and has_compared:
                cause = "comparisons do not chain; write a < b and b < c"
                raise error_at(self._source, sign.start, cause)
            has_compared = tightness == _COMPARISON
            if tightness == _POWER:  # only ^ groups from the right
                tightness -= 1
            operations.append(self._call(sign, left, self._operation(tightness, nesting + 1)))
            left = Node("so far", "", sign.start)
        if len(operations) < 2:
            return operations[0] if operations else left
        depth = 1 + max(operation.depth for operation in operations)
        return Node("chain", "", left.start, tuple(operations), depth)

    def _operand(self, nesting: int) -> Node:
        token = self._tokens[-1]
        if token.kind in ("number", "text", "name"):
            self._tokens.pop()
            is_call = token.kind == "name" and self._takes("(")
            return self._call(token, *self._arguments(nesting)) if is_call else token
        if self._takes("?"):
            return token._replace(kind="missing")
        if self._takes("("):
            inner = self._operation(0, nesting + 1)
            self._close("an operator or )")
            return inner
        if self._takes("not"):
            return self._call(token, self._operation(_NOT, nesting + 1))
        if self._takes("-") or self._takes("+"):
            sign = token._replace(text=f"unary {token.text}")
            return self._call(sign, self._operation(_SIGN, nesting + 1))
        raise self._unexpected("a value")

    def _arguments(self, nesting: int) -> list[Node]:
        if self._takes(")"):
            return []
        arguments = [self._operation(0, nesting + 1)]
        while self._takes(","):
            arguments.append(self._operation(0, nesting + 1))
        self._close("an operator, a comma or )")
        return arguments

    def _call(self, token: Node, *arguments: Node) -> Node:
        depth = 1 + max((argument.depth for argument in arguments), default=0)
        self._require_shallow(depth, token)
        return Node("call", token.text, token.start, arguments, depth)

    def _takes(self, sign: str) -> bool:
        is_next = self._tokens[-1][:2] == ("sign", sign)
        if is_next:
            self._tokens.pop()
        return is_next

    def _close(self, expected: str) -> None:
        if not self._takes(")"):
            raise self._unexpected(expected)

    def _require_shallow(self, depth: int, token: Node) -> None:
        if depth > MAX_DEPTH:
            cause = f"the expression is past the limit of {MAX_DEPTH} operations deep; split it"
            raise error_at(self._source, token.start, cause)

    def _unexpected(self, expected: str) -> OptionError:
        token = self._tokens[-1]
        shown = "the end" if token.kind == "end" else quoted(token.text)
        hint = f"; {_ODD_NAMES}" if token.kind in ("name", "number") else ""
        return error_at(self._source, token.start, f"expected {expected}, not {shown}{hint}")
