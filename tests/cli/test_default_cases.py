"""Small jobs that must be right with no option, from default-cases in ARFFTOOLS_TEST_DATA."""

import json
import shutil

import pytest
from support.places import EXTRA, needs_extra


def cases():
    if EXTRA is None:
        return [pytest.param(None, marks=needs_extra)]
    listed = json.loads((EXTRA / "default-cases" / "cases.json").read_text("utf-8"))
    return [pytest.param(case, id=case["name"]) for case in listed]


def is_right(case, done):
    if done.returncode:
        return "refusal_names" in case and case["refusal_names"] in done.stderr
    if "figure" in case:
        key, low, high = case["figure"]
        return low <= json.loads(done.stdout)["results"][0][key] <= high
    has_all = "stdout_has" in case and all(text in done.stdout for text in case["stdout_has"])
    return has_all and not any(text in done.stdout for text in case.get("stdout_lacks", ()))


@pytest.mark.parametrize("case", cases())
def test_a_job_gives_the_right_result_or_is_refused(cli, case):
    for path in (EXTRA / "default-cases").iterdir():
        shutil.copyfile(path, cli.folder / path.name)
    done = cli.shell(f"set +e; {case['command']}")
    assert "Traceback" not in done.stderr
    assert is_right(case, done), f"{case['expect']}\n{done.stdout}\n{done.stderr}"
