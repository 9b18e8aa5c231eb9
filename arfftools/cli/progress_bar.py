"""Progress for work that lasts: a bar on a terminal, and a rare line elsewhere."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arfftools.support.errors import note
from arfftools.support.progress import Advance

_BAR_AFTER_SECONDS = 0.7  # quicker work never pays for importing Rich
_LINE_EVERY_SECONDS = 30


class ProgressBars:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._display: Any = None
        self._is_closed = False

    @contextmanager
    def track(self, task: str, total: int | None) -> Iterator[Advance]:
        if threading.current_thread() is not threading.main_thread():
            yield lambda steps: None
            return
        done = 0
        bar = None
        is_over = False

        def show() -> None:
            nonlocal bar
            with self._lock:
                if not (self._is_closed or is_over):
                    if self._display is None:
                        self._display = _display()
                    bar = self._display.add_task(task, total=total, completed=done)
                    self._display.start()

        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            if bar is not None:
                self._display.update(bar, completed=done)

        timer = threading.Timer(_BAR_AFTER_SECONDS, show)
        timer.daemon = True
        timer.start()
        try:
            yield advance
        finally:
            timer.cancel()
            with self._lock:
                is_over = True
                if bar is not None:
                    self._display.remove_task(bar)
                    if not self._display.tasks:
                        self._display.stop()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._display is not None:
                self._display.stop()


@contextmanager
def progress_lines(task: str, total: int | None) -> Iterator[Advance]:
    started = last = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, last
        done += steps
        if total and 0 < done < total and time.monotonic() - last >= _LINE_EVERY_SECONDS:
            last = time.monotonic()
            seconds_left = int((last - started) * (total - done) / done)
            minutes, seconds = divmod(seconds_left, 60)
            note(f"{task}: {done / total:.0%} done, about {minutes}:{seconds:02} left")

    yield advance


def _display() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        *progress.Progress.get_default_columns(),
        "left",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
