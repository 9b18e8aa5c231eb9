"""Runs a shell line that holds $WEKA, in this process: with real Weka's JVM, or with ours."""

import io
import os
import shlex
import sys
from pathlib import Path
from unittest import mock

_OUTPUTS = ("out", "saved")  # the stems of the files that lines write


def run_line(line, folder, program):
    """The line's stdout. It may use &&, <, >, cat, echo and test -s.

    `program(words, stdin)` gives the stdout of one $WEKA command. The JVM cannot change its
    folder, so the names of files are made absolute.
    """
    printed = b""
    for command in line.replace("-file out", f"-file {folder.as_posix()}/out").split(" && "):
        name, *words = (_placed(word, folder) for word in shlex.split(command))
        source, target = _redirection(words, "<"), _redirection(words, ">")
        if name == "$WEKA":
            output = program(words, Path(source).read_bytes() if source else b"")
        elif name == "cat":
            output = b"".join(Path(word).read_bytes() for word in words if os.path.exists(word))
        elif name == "test":
            output = b"" if os.path.exists(words[-1]) else b"no such file\n"
        else:
            assert name == "echo"
            output = " ".join(words).encode() + b"\n"
        if target is None:
            printed += output
        elif target != "/dev/null":
            Path(target).write_bytes(output)
    for stem in _OUTPUTS:
        for path in folder.glob(f"{stem}*.*"):
            path.unlink()
    return printed.decode()


def in_weka(weka):
    """A `program` that calls the class's main. What goes to stderr is kept in its `errors`."""
    system, java = weka.java("java.lang.System"), weka.java

    def program(words, stdin):
        before = system.out, system.err, system.in_
        output, errors = (java("java.io.ByteArrayOutputStream")() for _ in range(2))
        system.setOut(java("java.io.PrintStream")(output, True, "UTF-8"))
        system.setErr(java("java.io.PrintStream")(errors, True, "UTF-8"))
        system.setIn(java("java.io.ByteArrayInputStream")(stdin))
        try:
            java(words[0]).main(words[1:])
        finally:
            system.setOut(before[0]), system.setErr(before[1]), system.setIn(before[2])
        program.errors = errors.toString("UTF-8")
        return bytes(output.toByteArray())

    return program


def here(words, stdin):
    """The `program` that is `arfftools weka`."""
    from arfftools.weka.commands.line import run

    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    source = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))
    with mock.patch.multiple(sys, stdout=output, stdin=source):
        run(words)
    return output.buffer.getvalue()


def _placed(word, folder):
    is_output = word.startswith(_OUTPUTS) and "." in word
    is_input = word.replace("-", "").replace(".", "").isalnum() and (folder / word).exists()
    return str(folder / word) if is_output or is_input else word


def _redirection(words, sign):
    if sign not in words:
        return None
    place = words.index(sign)
    path = words[place + 1]
    del words[place : place + 2]
    return path
