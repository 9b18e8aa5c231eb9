"""Write commands.md from the commands' own help: python docs/make_commands.py"""

import os
import subprocess
import sys
from pathlib import Path

from arfftools.cli.catalogue import command_names

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

Generated from `--help` by `docs/make_commands.py`. The examples run in `sample_arff/`.
[Formats and limits](formats.md) has the rules that every command keeps.
"""


def help_of(*command: str) -> str:
    line = [sys.executable, "-m", "arfftools", *command, "--help"]
    text = subprocess.check_output(line, env=os.environ | {"COLUMNS": "80"}, encoding="utf-8")
    return f"```text\n{text}```\n"


def page() -> str:
    sections = [f"## {name}\n\n{help_of(name)}" for name in command_names()]
    return "\n".join([INTRODUCTION, help_of(), *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
