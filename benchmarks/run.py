"""Race arfftools against Weka 3.9.7 and the fastest Python libraries. The output is Markdown.

    python benchmarks/inputs.py FOLDER
    python benchmarks/run.py FOLDER [JOB...]

Needs the test and benchmark extras, Java and GNU time. docs/performance.md has the method. The
tables are kept up to date in FOLDER/results.md. A job that fails, or whose results differ from its
rival's, is reported and the rest go on.
"""

import argparse
import compileall
import math
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import inputs
import jobs  # noqa: F401  (registers the jobs)
from bench import Bench
from measure import PACKAGE
from registry import JOBS
from tables import Tables


def run_job(name, arguments, tables, deadline):
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.folder.iterdir():
            Path(scratch, path.name).symlink_to(path.resolve())
        limits = arguments.patience, arguments.most_rounds, deadline
        bench = Bench(Path(scratch), tables, *limits, arguments.other)
        try:
            JOBS[name](bench)
        except Exception as error:  # whatever it was, the other jobs are still worth their time
            traceback.print_exc()
            cause = "results differ" if isinstance(error, AssertionError) else repr(error)[:80]
            tables.add("trouble", name, f"**failed:** {cause}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where inputs.py put the inputs")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--patience", type=int, default=20, help="seconds to wait for Weka's PCA")
    parser.add_argument("--most-rounds", type=int, default=sys.maxsize, help="1 for a quick look")
    parser.add_argument("--minutes", type=float, default=math.inf, help="start nothing after this")
    parser.add_argument("--other", type=os.path.abspath, help="another install's arfftools")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not (arguments.folder / inputs.CAVEATS).exists():
        parser.error(f"first run: python benchmarks/inputs.py {arguments.folder}")
    compileall.compile_dir(PACKAGE, quiet=1)  # as an installer does
    tables = Tables(arguments.folder, JOBS, (arguments.folder / inputs.CAVEATS).read_text())
    started = time.monotonic()
    for name in arguments.jobs or JOBS:
        print(f"{name}, at {time.monotonic() - started:.0f} s", file=sys.stderr)
        tables.start(name)
        run_job(name, arguments, tables, started + 60 * arguments.minutes)
    print(f"\n{tables}")
    print(f"saved in {tables.page} after {time.monotonic() - started:.0f} s", file=sys.stderr)
    sys.exit("**failed:**" in str(tables))


if __name__ == "__main__":
    main()
