"""Reading the header: @relation, the attributes, @data."""

import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arfftools.data.core.schema import FEWEST_NUMBERED, Attribute, Schema
from arfftools.formats.arff import row_faults, tokens
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.numbered_declarations import NumberedDeclarations, require_room
from arfftools.formats.dates import date_format
from arfftools.formats.lines import FAILURE_MARK, LINE_TOO_LONG, NotTextError, not_text
from arfftools.support import limits
from arfftools.support.errors import DataError, quoted, warn
from arfftools.support.weka_mode import is_weka_mode

_LINE = re.compile(rb"([^\r\n]*+)(?:\r\n?|\n|\Z)")
# An atomic group, since Python before 3.11.5 mismatches a possessive repeat of a group.
_TOKEN = re.compile(
    rb"""%(?P<comment>.*)|(?P<mark>['"])(?P<quoted>(?>(?:\\.|(?!(?P=mark)).)*))"""
    rb"""(?P<end>(?P=mark)?)|[{}]|[^\x00-\x20,%{}'"]++"""
)
# Most lines of a wide header are this plain, and skip the general tokenizer.
_PLAIN_NUMERIC = re.compile(rb"@attribute ([\w.*:=-]++) numeric")
_PLAIN_NOMINAL = re.compile(rb"""@attribute ([\w.*:=-]++) \{([^\x00-\x20%{}'"]*+)\}""")
_PLAIN_RUN = re.compile(rb"(?:@attribute [\w.*:=-]++ numeric\r?\n){1,200}")
_COMMENT_RUN = re.compile(rb"(?:%[^\r\n]*+\r?\n){1,10000}")
_DATA = re.compile(rb"[\x00-\x20,]*+@data(?![^\x00-\x20,%{'\"])", re.IGNORECASE)
_NUMERIC_TYPES = ("numeric", "real", "integer")
_TYPES = (*_NUMERIC_TYPES, "string", "date", "relational")
_KEEL_ROLES = {"@input": "inputs", "@inputs": "inputs", "@output": "outputs", "@outputs": "outputs"}
_FORMAT_HINT = "name any other format with --from, as in `arfftools convert --from csv`"


class _Token(NamedTuple):
    text: str
    is_quoted: bool = False


_OPEN = _Token("{")
_CLOSE = _Token("}")


class Header(NamedTuple):
    schema: Schema
    rest: bytes  # what follows @data in the chunk that held it
    line: int  # the line of @data, on which `rest` begins
    roles: dict[str, list[str]]  # the names in KEEL's @inputs and @outputs
    size: int  # in bytes, up to `rest`
    checksum: int


@dataclass
class _Level:
    """The attributes of the relation, or of one relational attribute that is still open."""

    owner: Attribute
    attributes: list[Attribute] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    numbered: NumberedDeclarations = field(default_factory=NumberedDeclarations)

    def has(self, name: str) -> bool:
        return name in self.names or name in self.numbered


def read_header(chunks: Iterator[bytes | None], faults: Faults, is_keel: bool = False) -> Header:
    """Read runs of whole lines, as `whole_lines` gives them, up to @data."""
    parser = _HeaderParser(faults, is_keel)
    chunk: bytes | None = b""
    size = checksum = 0
    try:
        for chunk in chunks:
            if chunk is None:
                parser.line += 1
                raise DataError(LINE_TOO_LONG)
            rest = parser.read_chunk(chunk)
            part = chunk[: len(chunk) - len(rest or b"")]
            size += len(part)
            checksum = zlib.crc32(part, checksum)
            if rest is not None:
                return Header(parser.finish(), rest, parser.line, parser.roles, size, checksum)
        raise DataError("the file ends before @data" if parser.line else "the input is empty")
    except NotTextError:  # the whole chunk shows better than one word whether it is binary
        raise not_text(chunk or b"", faults.source, parser.line) from None
    except DataError as error:
        if not error.source:
            error.source = faults.source
            error.line = max(parser.line, 1)
        raise


def skip_header(chunks: Iterator[bytes | None], header: Header) -> bytes | None:
    """Pass a header that was read before, and give its `rest`; None if it is another."""
    left = header.size
    checksum = 0
    while chunk := next(chunks, None):
        checksum = zlib.crc32(chunk[:left], checksum)
        if left <= len(chunk):
            return chunk[left:] if checksum == header.checksum else None
        left -= len(chunk)
    return None


class _HeaderParser:
    def __init__(self, faults: Faults, is_keel: bool) -> None:
        self.line = 0
        self.roles: dict[str, list[str]] = {}
        self._is_keel = is_keel
        self._faults = faults
        self._comments: list[str] = []
        self._levels: list[_Level] = []
        self._earlier_bytes = 0  # of the chunks before this one

    def read_chunk(self, chunk: bytes) -> bytes | None:
        """Read the chunk's lines. If @data is among them, give all that follows it."""
        position = 0
        while position < len(chunk):
            run_end = self._read_run(chunk, position)
            if run_end > position:
                position = run_end
            else:
                line = _LINE.match(chunk, position)
                assert line is not None
                position = line.end()
                self.line += 1
                if data := _DATA.match(line[1]):
                    return chunk[line.start() + data.end() :]
                self._read_line(line[1])
            self._require_within_limits(self._earlier_bytes + position)
        self._earlier_bytes += len(chunk)
        return None

    def _require_within_limits(self, size: int) -> None:
        if size > limits.MAX_HEADER_BYTES or self.line > limits.MAX_HEADER_LINES:
            raise DataError(
                f"the header, with its comments, is past the limit of "
                f"{limits.MAX_HEADER_LINES:,} lines or {limits.MAX_HEADER_BYTES >> 20} MB"
            )

    def _read_run(self, chunk: bytes, position: int) -> int:
        """Take any run of comments or of numeric attributes at once, and give where it ends."""
        if comments := _COMMENT_RUN.match(chunk, position):
            text = comments[0].replace(b"\r", b"").decode(errors="replace")
            self._comments += text[1:-1].split("\n%")
            self.line += text.count("\n")
            return comments.end()
        if len(self._levels) != 1:
            return position
        top = self._levels[0]
        if len(top.attributes) < FEWEST_NUMBERED or top.numbered.count:
            count, end = top.numbered.read(chunk, position, top.attributes)
            self.line += count
            return end
        run = _PLAIN_RUN.match(chunk, position)
        if run is None:
            return position
        names = run[0].decode().split()[1::3]
        if len(set(names)) < len(names) or not top.names.isdisjoint(names):
            return position  # line by line, the fault gets its number
        self.line += len(names)
        require_room(len(top.names) + len(names))
        top.names.update(names)
        top.attributes += map(Attribute, names)
        return run.end()

    def _read_line(self, line: bytes) -> None:
        if not line:
            return
        if self._levels and (plain := _PLAIN_NUMERIC.fullmatch(line)):
            self._add(Attribute(plain[1].decode()))
            return
        if self._levels and (plain := _PLAIN_NOMINAL.fullmatch(line)):
            labels = [label for label in tokens.decode(plain[2], False).split(",") if label]
            if len(set(labels)) == len(labels):  # or the general way reports it
                self._add(Attribute.nominal(plain[1].decode(), labels))
                return
        words = self._tokenize(line)
        if not words:
            return
        keyword = words[0].text.lower()
        if not self._levels:
            self._begin(keyword, words[1:], line)
        elif keyword == "@attribute":
            self._declare(words[1:])
        elif keyword == "@end" and len(self._levels) > 1:
            self._end_relational(words[1:])
        elif keyword in _KEEL_ROLES:
            self._assign(_KEEL_ROLES[keyword], words[1:])
        elif line.strip() == FAILURE_MARK:
            raise DataError("an earlier stage of the pipe failed")
        elif keyword.startswith("@"):
            cause = f"{quoted(words[0].text)} is no keyword here: expected @attribute or @data"
            self._skip_attribute(cause)
        else:
            raise DataError(
                f"expected @attribute or @data, not {quoted(words[0].text)}: rows need @data "
                "above them, and a declaration must stay on one line"
            )

    def finish(self) -> Schema:
        if not self._levels:
            raise DataError("there is no @relation before @data")
        top = self._levels[-1]
        if len(self._levels) > 1:
            raise DataError(f"the relational attribute {quoted(top.owner.name)} has no @end")
        if not top.attributes and not top.numbered.count:
            raise DataError("there is no @attribute before @data")
        attributes = top.numbered.among(top.attributes)
        return Schema(top.owner.name, attributes).with_header_comments(self._comments)

    def _tokenize(self, line: bytes) -> list[_Token]:
        words: list[_Token] = []
        for match in _TOKEN.finditer(line):
            if match["comment"] is not None:
                # A comment after a declaration moves to the top, and takes its subject along.
                subject = f" {tokens.quote(words[1].text)}:" if len(words) > 1 else ""
                self._comments.append(subject + match["comment"].decode(errors="replace"))
            elif match["mark"]:
                if is_weka_mode():
                    self._warn_as_weka(match)
                elif not match["end"] and self._levels:
                    self._faults.error(self.line, row_faults.OPEN_QUOTE)
                words.append(_Token(tokens.decode(match["quoted"], True), True))
            else:
                words.append(_Token(tokens.decode(match[0], False)))
        return words

    def _warn_as_weka(self, quoted_word: re.Match[bytes]) -> None:
        if not quoted_word["end"]:
            self._faults.warning(self.line, "a quote is never closed; it ends with the line")
        if tokens.has_unicode_escape(quoted_word["quoted"]):
            self._faults.warning(self.line, tokens.LOST_UNICODE_ESCAPE)

    def _begin(self, keyword: str, words: list[_Token], line: bytes) -> None:
        if keyword != "@relation":
            if b"\0" in line:
                raise not_text()
            cause = f"no ARFF header: expected @relation, not {quoted(keyword)}"
            raise DataError(cause, advice="" if keyword.startswith("@") else _FORMAT_HINT)
        if not words:
            raise DataError("@relation has no name")
        if len(words) > 1:
            self._faults.error(self.line, "a relation name with a space or comma needs quotes")
        self._levels.append(_Level(Attribute(words[0].text)))

    def _declare(self, words: list[_Token]) -> None:
        try:
            attribute = self._attribute(words)
        except DataError as error:
            if error.source:
                raise
            self._skip_attribute(error.cause)
            return
        if attribute.kind != "relational":
            self._add(attribute)
        elif len(self._levels) > limits.MAX_NESTING:
            raise DataError(f"relational attributes nest past the limit of {limits.MAX_NESTING}")
        else:
            self._levels.append(_Level(attribute))

    def _attribute(self, words: list[_Token]) -> Attribute:
        if len(words) < 2 or words[0] in (_OPEN, _CLOSE):
            raise DataError("@attribute needs a name and a type")
        name = words[0].text
        kind = words[1].text.lower()
        rest = words[2:]
        if self._is_keel and kind.partition("[")[0] in _NUMERIC_TYPES and "[" in kind:
            return Attribute(name)  # integer[1,9]
        if words[1] == _OPEN:
            if _CLOSE not in rest or _OPEN in rest[: rest.index(_CLOSE)]:
                raise DataError(
                    f"the labels of {quoted(name)} have no closing brace on this line; "
                    "a label with %, a brace or an apostrophe needs quotes"
                )
            end = rest.index(_CLOSE)
            attribute = Attribute.nominal(name, (word.text for word in rest[:end]))
            rest = rest[end + 1 :]
        elif kind in _NUMERIC_TYPES:
            attribute = Attribute(name)
            if rest and rest[0].text[:1] in ("[", "("):  # a range, as old archives give it
                rest = rest[rest.index(_OPEN) :] if _OPEN in rest else []
        elif kind == "date":
            attribute = Attribute(name, "date")
            if rest and rest[0] != _OPEN:
                attribute = replace(attribute, date_format=date_format(rest.pop(0).text).pattern)
                if rest and rest[0] != _OPEN:
                    raise DataError(f"the date pattern of {quoted(name)} has a space: quote it")
                if is_weka_mode() and date_format(attribute.date_format).takes_minutes_for_month:
                    warn(
                        f"the date pattern of {quoted(name)} has minutes (mm) but no month (MM), "
                        "so every date would fall in January, as in Weka"
                    )
        elif kind in _TYPES:
            attribute = Attribute(name, "string" if kind == "string" else "relational")
        else:
            raise DataError(_unknown_type(words))
        return self._with_ending(attribute, rest) if rest else attribute

    def _with_ending(self, attribute: Attribute, rest: list[_Token]) -> Attribute:
        """Take what follows the type: a weight, or a remark such as a unit."""
        if rest[0] != _OPEN:
            if rest[0].text.lower() in _TYPES or _OPEN in rest:
                raise DataError("an attribute name with a space needs quotes")
            if any(word.text.startswith("@") for word in rest):
                raise DataError("each declaration needs a line of its own")
            if is_weka_mode():
                self._faults.warning(self.line, "text after the attribute's type is ignored")
            else:
                remark = " ".join(tokens.quote(word.text) for word in rest)
                self._comments.append(f" {tokens.quote(attribute.name)}: {remark}")
            return attribute
        weight = tokens.parse_number(rest[1].text) if rest[2:] == [_CLOSE] else None
        if weight is None or not math.isfinite(weight):
            raise DataError(
                f"braces after the type of {quoted(attribute.name)} must hold one weight; "
                "for labels, leave the type out"
            )
        return replace(attribute, weight=weight)

    def _assign(self, role: str, words: list[_Token]) -> None:
        if not self._is_keel:
            cause = f"@{role} belongs to KEEL's dialect of ARFF"
            raise DataError(cause, advice="say so with --from keel")
        for word in words:
            if not self._levels[0].has(word.text):
                raise DataError(f"@{role} names {quoted(word.text)}, which is no attribute")
        self.roles.setdefault(role, []).extend(word.text for word in words)

    def _end_relational(self, words: list[_Token]) -> None:
        level = self._levels.pop()
        name = level.owner.name
        if not words or words[0].text.lower() != name.lower():
            raise DataError(f"expected @end {quoted(name)}")
        if not level.attributes:
            raise DataError(f"the relational attribute {quoted(name)} has no attributes")
        self._add(replace(level.owner, attributes=tuple(level.attributes)))

    def _add(self, attribute: Attribute) -> None:
        level = self._levels[-1]
        if level.has(attribute.name):
            self._skip_attribute(f"the attribute name {quoted(attribute.name)} is used twice")
            return
        require_room(len(level.names) + level.numbered.count + 1)
        level.names.add(attribute.name)
        level.attributes.append(attribute)

    def _skip_attribute(self, cause: str) -> None:
        """Report a bad declaration. If reading goes on, a column that takes anything stands in."""
        self._faults.error(self.line, cause)
        self._add(Attribute(f"\0line {self.line}", "string"))


def _unknown_type(words: list[_Token]) -> str:
    name = words[0].text
    kind = words[1].text
    if any(word == _OPEN or word.text.lower() in _TYPES for word in words[2:]):
        return f"an attribute name with a space needs quotes: {quoted(f'{name} {kind}')}"
    if len(words) > 2 and "[" not in kind:
        return f"the labels of {quoted(name)} need braces around them, as in {{a,b}}"
    return (
        f"attribute {quoted(name)} has the unknown type {quoted(kind)}: "
        "use numeric, string, date, relational or {labels}"
    )
