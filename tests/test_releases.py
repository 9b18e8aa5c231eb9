"""Programs written for any release keep working: today's interface accepts what each one did."""

import dataclasses
import importlib
import json
import pickle
import tracemalloc

import numpy as np
import pytest
from support import interface, output_names
from support.places import RECORDED, WALKS

import arfftools

RELEASES = {path.stem: json.loads(path.read_text()) for path in RECORDED.glob("interfaces/*.json")}
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
each_release = pytest.mark.parametrize("release", sorted(RELEASES))


def broken_calls(old, new):
    """The ways in which a call that suits the old parameters can fail, or mean something else."""
    now = {name: (kind, default) for name, kind, *default in new}
    order = [name for name, kind, *_ in new if kind in POSITIONAL]
    for place, (name, kind, *default) in enumerate(old):
        if name not in now:
            yield f"{name} is gone"
        elif kind in POSITIONAL and order[place : place + 1] != [name]:
            yield f"{name} is no longer argument {place + 1}"
        elif default and not now[name][1]:
            yield f"{name} has lost its default"
        elif default and now[name][1] not in (default, ["None"], ["..."]):  # None: by the data
            yield f"{name} has another default"
    known = {name for name, *_ in old}
    for name, (kind, default) in now.items():
        if name not in known and not default and not kind.startswith("VAR"):
            yield f"{name} is new, and has no default"


def broken_uses(old, new):
    yield from broken_calls(old.get("parameters", []), new.get("parameters", []))
    for part in ("members", "bases", "fields"):
        yield from (f"{part} lack {n}" for n in old.get(part, ()) if n not in new.get(part, ()))
    for name, member in old.get("members", {}).items():
        now = new["members"].get(name, member)
        if isinstance(member, list):
            yield from (f"{name}: {call}" for call in broken_calls(member, now))
        elif (member, now) == ("class", "instance"):
            yield f"the class has no {name}"


def test_the_comparison_sees_each_kind_of_break():
    old = interface.parameters(lambda a, b=1, *, c=2: 0)
    assert not list(broken_calls(old, interface.parameters(lambda a, b=1, d=0, c=2: 0)))
    for changed in (
        lambda a, b=1: 0,
        lambda a, d=0, b=1, c=2: 0,
        lambda a, *, b=1, c=2: 0,
        lambda a, b, *, c=2: 0,
        lambda a, b=3, *, c=2: 0,
        lambda a, b=1, *, c=2, d: 0,
    ):
        assert list(broken_calls(old, interface.parameters(changed)))


@each_release
def test_public_names_take_what_they_took(release):
    today, broken = interface.names(), []
    for name, old in RELEASES[release]["names"].items():
        broken += [f"{name}: {use}" for use in broken_uses(old, today[name])]
    assert not broken, "\n".join(broken)


@each_release
def test_public_names_import_from_where_they_were_defined(release):
    """That is also where a pickle looks for them."""
    for name, old in RELEASES[release]["names"].items():
        *place, short = name.split(".")
        public = getattr(importlib.import_module(".".join(["arfftools", *place])), short)
        assert getattr(importlib.import_module(old["module"]), short) is public


@each_release
def test_commands_take_the_flags_that_they_took(release):
    today, broken = interface.commands(), []
    for command, old in RELEASES[release]["commands"].items():
        new = today[command]
        for flag, takes in old.items():
            kind = takes.removesuffix(", required")
            if new.get(flag) not in (takes, kind, kind.replace("a value", "values")):
                broken.append(f"{command} {flag} took {takes}, and takes {new.get(flag)}")
        broken += [f"{command} needs {f}" for f in new.keys() - old.keys() if "required" in new[f]]
    assert not broken, "\n".join(broken)


def test_results_can_be_built_and_taken_apart_as_in_either_release(tmp_path):
    done = arfftools.evaluate(arfftools.read(WALKS), "j48")
    (result,) = done.results
    assert dataclasses.asdict(result)["confusion"] == result.to_dict()["confusion"]
    assert dataclasses.asdict(done)["baseline_percent"] == done.baseline.percent_correct > 0
    assert dataclasses.replace(result, confusion=[[1]]).confusion == [[1]]
    for release in RELEASES.values():
        names = release["names"]
        rebuilt = arfftools.Result(**{n: getattr(result, n) for n in names["Result"]["fields"]})
        given = {name: getattr(done, name) for name in names["Evaluation"]["fields"]}
        whole = arfftools.Evaluation(**given | {"results": [rebuilt]})
        assert (rebuilt.confusion, rebuilt.recipe) == (result.confusion, "j48")
        assert whole.has_scores
        assert whole.baseline_percent == whole.baseline.percent_correct == done.baseline_percent
        arfftools.write_predictions(whole, tmp_path / "rebuilt.csv")
        arfftools.write_predictions(done, tmp_path / "scored.csv")
        assert (tmp_path / "rebuilt.csv").read_text() == (tmp_path / "scored.csv").read_text()


def test_the_full_confusion_matrix_costs_nothing_until_it_is_read():
    labels = arfftools.Attribute.nominal("class", map(str, range(5000)))
    schema = arfftools.Schema("many", (arfftools.Attribute("x", "numeric"), labels), 1)
    data = arfftools.Dataset.from_rows(schema, [[row % 2, str(row % 2)] for row in range(12)])
    arfftools.evaluate(data.take(np.arange(6)), "zeror")  # so that imports are not counted
    tracemalloc.start()
    result = pickle.loads(pickle.dumps(arfftools.evaluate(data, "zeror"))).results[0]
    repr(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000  # an eighth of the matrix
    assert (len(result.confusion), sum(map(sum, result.confusion[:2]))) == (5000, 4)


def recorded_names(section):
    """What any release had, by command line or by step."""
    found = {}
    for path in sorted(RECORDED.glob("output-names/*.json")):
        for case, names in json.loads(path.read_text())[section].items():
            found.setdefault(case, set()).update(names)
    return [pytest.param(case, names, id=case) for case, names in found.items()]


@pytest.mark.parametrize(("command", "keys"), recorded_names("keys"))
def test_json_keeps_its_keys(cli, command, keys):
    assert not keys - output_names.keys_of(cli.json(*output_names.words_of(command)))


@pytest.mark.parametrize(("name", "attributes"), recorded_names("attributes"))
def test_a_fit_sets_the_attributes_that_it_set(name, attributes):
    step = output_names.fitted(name)
    assert not {attribute for attribute in attributes if not hasattr(step, attribute)}
