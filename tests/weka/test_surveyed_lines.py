"""Lines of the kinds that public scripts run, here and in real Weka."""

import csv
import gzip
import shutil
from collections import Counter

from support import weka as real_weka
from support.places import EXTRA, needs_extra
from support.weka_judge import CLOSE, IDENTICAL, verdict

LEAST_SHARE = 0.85


@needs_extra
def test_most_uses_run_and_none_gives_another_result(weka, old_weka, tmp_path):
    shutil.copytree(
        EXTRA / "weka-lines", tmp_path, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    for folder in (tmp_path, *filter(lambda path: path.is_dir(), tmp_path.rglob("*"))):
        folder.chmod(0o755)
    for path in real_weka.example("iris").parent.glob("*.arff*"):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            (tmp_path / path.name.removesuffix(".gz")).write_bytes(file.read())
    text = (tmp_path / "cases.tsv").read_text("utf-8").splitlines()
    uses, faults = Counter(), []
    for case in csv.DictReader(text, delimiter="\t", quoting=csv.QUOTE_NONE):
        try:
            uses[verdict(case["line"], tmp_path)] += int(case["uses"])
        except AssertionError as error:
            faults.append(f"{case['line']}\n{str(error)[:400]}")
    print(dict(uses))
    assert not faults, "\n\n".join(faults)
    assert uses[IDENTICAL] + uses[CLOSE] >= LEAST_SHARE * uses.total()
