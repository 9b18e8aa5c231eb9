"""``--allow KIND``: the one way past a refusal that has no option of its own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

from arfftools.support.checks import one_of
from arfftools.support.errors import DataError
from arfftools.support.weka_mode import is_weka_mode

Kind = Literal["leak", "unverified", "far", "lost-weights"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# As users give it: "leak", "leak,far" or ["leak", "far"].
Allowed = str | Iterable[str]

_ALLOWED = ContextVar("allowed", default=frozenset[str]())


@contextmanager
def allowing(allow: Allowed) -> Iterator[None]:
    """Let these kinds of refusal pass inside the block, besides those that already do."""
    texts = [allow] if isinstance(allow, str) else allow
    kinds = {one_of(kind.strip(), KINDS, "--allow") for text in texts for kind in text.split(",")}
    token = _ALLOWED.set(_ALLOWED.get() | kinds)
    try:
        yield
    finally:
        _ALLOWED.reset(token)


def allowed_kinds() -> tuple[str, ...]:
    """List what the user has allowed, for a report."""
    return tuple(kind for kind in KINDS if kind in _ALLOWED.get())


def is_allowed(kind: Kind) -> bool:
    """Tell whether this refusal is lifted. Ask before making a lazy stream, not inside it."""
    return kind in _ALLOWED.get() or is_weka_mode()


def refusal(kind: Kind, cause: str, advice: str = "") -> DataError:
    """Make the error for a refusal that ``--allow`` can lift. `advice` is the better way."""
    way_past = f"--allow {kind} goes on anyway"
    return DataError(cause, advice=f"{advice} ({way_past})" if advice else way_past)


def refuse_unless_allowed(kind: Kind, cause: str, advice: str = "") -> None:
    if not is_allowed(kind):
        raise refusal(kind, cause, advice)
