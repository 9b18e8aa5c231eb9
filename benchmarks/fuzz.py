"""Damage ARFF files at length: the reader must give its own error or valid data.

    python benchmarks/fuzz.py [SECONDS] [FIRST_SEED]

Each file goes through the compiled scanner and through the same source as bounds-checked Python.
Add any seed that fails to tests/formats/test_damage.py as the bytes that it makes.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import damage


def main(seconds: int = 600, first_seed: int = 0) -> None:
    plain = damage.uncompiled_scanner()
    deadline = time.monotonic() + seconds
    valid = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(first_seed):
            try:
                valid += damage.try_damaged(seed, Path(folder), plain)
            except Exception as error:
                failed += 1
                print(seed, repr(error), damage.damaged(seed), flush=True)
            if time.monotonic() > deadline:
                break
    print(f"{seed - first_seed + 1:,} files, {valid:,} still valid, {failed:,} failures")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
