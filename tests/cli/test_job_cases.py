"""Small jobs that once went wrong, from the job-cases folder of ARFFTOOLS_TEST_DATA."""

import json
import shlex

import pytest
from support.places import EXTRA, needs_extra


def cases():
    if EXTRA is None:
        return [pytest.param(None, marks=needs_extra)]
    listed = json.loads((EXTRA / "job-cases" / "cases.json").read_text("utf-8"))
    return [pytest.param(case, id=case["name"]) for case in listed]


@pytest.mark.parametrize("case", cases())
def test_a_job_gives_the_right_result_or_names_the_cause(cli, case):
    scratch, folder = (shlex.quote(str(path)) for path in (cli.folder, EXTRA / "job-cases"))
    done = cli.shell(f"export TMPDIR={scratch}; cd {folder}; {case['command']}")
    wanted = case.get("stdout_has")
    is_right = wanted and done.returncode == 0 and all(text in done.stdout for text in wanted)
    names_cause = "or_names" in case and case["or_names"] in done.stderr
    assert "Traceback" not in done.stderr
    assert is_right or names_cause, f"{case['expect']}\n{done.stdout}\n{done.stderr}"
