"""Make the benchmarks' inputs, from a seed. Files that the folder already holds are kept.

    python benchmarks/inputs.py FOLDER [PATTERN...] [--tiny]

They take about 4 GB. A pattern such as 'visits*' makes only those files. With --tiny they are
small, to try the scripts out: its figures mean nothing.
"""

import argparse
import functools
from fnmatch import fnmatch
from pathlib import Path

import jobs  # noqa: F401  (registers the families' inputs)
from common_inputs import YAHOO, makers
from registry import INPUTS

# In the folder: what the tables must say of these inputs.
CAVEATS = "caveats.txt"
TINY_SHARE = 0.02


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_intermixed_args()
    folder = arguments.folder
    caveats = "The inputs are tiny, so these figures mean nothing.\n" if arguments.tiny else ""
    if not YAHOO.exists():
        caveats += "Made-up counts of the same shape stand in for Yahoo.\n"
    if (folder / CAVEATS).exists() and (folder / CAVEATS).read_text() != caveats:
        parser.error(f"{folder} holds inputs that were made otherwise; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CAVEATS).write_text(caveats)
    share = TINY_SHARE if arguments.tiny else 1
    of_families = {name: functools.partial(write, share=share) for name, write in INPUTS.items()}
    for name, make in (makers(folder, share) | of_families).items():
        is_wanted = any(fnmatch(name, pattern) for pattern in arguments.patterns)
        if is_wanted and not (folder / name).exists():
            print(name, flush=True)
            unfinished = folder / f"unfinished-{name}"
            make(unfinished)
            unfinished.rename(folder / name)


if __name__ == "__main__":
    main()
