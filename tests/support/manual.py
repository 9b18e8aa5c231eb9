"""Reads the manual's examples, and compares what they show with what a command prints."""

import re
from dataclasses import dataclass

_MESSAGE = "arfftools: "
_GAP = "..."


@dataclass
class Example:
    """A command, with the standard output and the lines of standard error that are shown."""

    command: str
    output: str
    messages: list[str]

    @property
    def fails(self):
        return any(message.startswith(f"{_MESSAGE}error: ") for message in self.messages)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def examples(page):
    """Yield a page's console examples. A command goes on after a line that ends in |."""
    sessions = "".join(blocks(page, "console"))
    before, *commands = re.split(r"^\$ ((?:.*\|\n)*.*)\n", sessions, flags=re.M)
    assert not before
    for command, shown in zip(commands[::2], commands[1::2], strict=True):
        lines = shown.splitlines()
        messages = [line for line in lines if line.startswith(_MESSAGE)]
        output = "\n".join(line for line in lines if line not in messages)
        yield Example(command, output, messages)


def is_shown_by(shown, output):
    """Tell whether `shown` is the output. A line of three dots stands for any lines."""
    parts = [r"(?:.*\n)*" if line == _GAP else re.escape(f"{line}\n") for line in _lines(shown)]
    printed = "".join(f"{line}\n" for line in _lines(output))
    return re.fullmatch("".join(parts), printed) is not None


def _lines(text):
    """List the lines that hold something, without their spacing and what may be a time."""
    text = re.sub(r"(\.\d{9})\d+", r"\1", text)  # the last digits differ between machines
    text = re.sub(r"\b\d+\.\d{3}\b|[\d.]+ seconds", "#", text)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
