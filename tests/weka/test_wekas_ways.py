"""Files on which our defaults depart from Weka: the line, and its explanation, must not."""

import json
import re
from random import Random

import pytest
from support.places import words_of
from support.weka_judge import IDENTICAL, verdict
from support.weka_shell import here, in_weka, run_line

import arfftools
from arfftools.weka.commands.line import explain

J48 = "weka.classifiers.trees.J48"
IBK = "weka.classifiers.lazy.IBk"
FILTERS = "weka.filters.unsupervised"


def arff(attributes, rows, relation="r"):
    header = "".join(f"@attribute {attribute}\n" for attribute in [*attributes, "c {p,q}"])
    return f"@relation {relation}\n{header}@data\n" + "".join(f"{row}\n" for row in rows)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    random = Random(0)
    rows = [(n, round(random.random(), 4), "pq"[n >= 40]) for n in range(80)]
    plain = [f"{x},{(x * 7) % 1:.4f},{c}" for _, x, c in rows]
    two = ["x real", "y real"]
    texts = {
        "plain": arff(two, plain),
        "most": arff(two, plain[2:]),
        "far": arff(two, (f"{50 + x * 10 ** (n % 5)},{x},{c}" for n, x, c in rows)),
        "key": arff(["id real", "x real"], (f"{n},{x},{c}" for n, x, c in rows)),
        "groups": arff(["patient_id real", "x real"], (f"{n // 2},{x},{c}" for n, x, c in rows)),
        "dated": arff(["d date yyyy", "x real"], (f"{1980 + n // 8},{x},{c}" for n, x, c in rows)),
        "named": arff(["class {u,v}", "x real"], (f"{'uv'[n % 2]},{x},{c}" for n, x, c in rows)),
        "leaked": arff(two, plain, "r-weka.filters.supervised.attribute.AttributeSelection-E"),
        "tiny": arff(two, (f"{(n // 40 + x) * 1e-8},{x * 1e-9},{c}" for n, x, c in rows)),
        "noise": arff(two, (f"{0.1 + 0.2 if n % 2 else 0.3},{x},{c}" for n, x, c in rows)),
        "shares": arff(two, (f"{row},{{0.0078125}}" for row in plain)),
        "gaps": arff(two, (f"{x if n % 5 else '?'},{n % 3},{c}" for n, x, c in rows)),
    }
    folder = tmp_path_factory.mktemp("awkward")
    for name, text in texts.items():
        (folder / f"{name}.arff").write_text(text)
    return folder


SCORED = [
    *(f"{J48} -t {name}.arff -x 2" for name in ("key", "groups", "dated", "named", "leaked")),
    f"{J48} -t plain.arff -T most.arff",
    f"{IBK} -t plain.arff -T far.arff",
]


@pytest.mark.parametrize(
    "line",
    [
        *SCORED,
        f"{J48} -t tiny.arff -x 2",
        f"{IBK} -t plain.arff -d saved.model > /dev/null"
        f" && $WEKA {IBK} -l saved.model -T far.arff -p 0",
        f"{FILTERS}.attribute.Standardize -i shares.arff",
        f"{FILTERS}.attribute.Normalize -i noise.arff",
        f"{FILTERS}.instance.RemoveWithValues -C 1 -S 0.5 -i gaps.arff",
        "weka.attributeSelection.InfoGainAttributeEval -i key.arff -x 2",
    ],
)
def test_the_line_keeps_wekas_ways(weka, awkward, line):
    assert verdict(f"$WEKA {line}", awkward) == IDENTICAL


def explained(line, folder):
    words = [str(folder / word) if word.endswith(".arff") else word for word in line.split()]
    return [words_of(command)[1:] for command in explain(words).splitlines()]


@pytest.mark.parametrize("line", SCORED)
def test_the_explained_command_gives_wekas_score(weka, cli, awkward, line):
    printed = run_line(f"$WEKA {line} -o -v", awkward, in_weka(weka))
    correct = float(re.search(r"Correctly Classified Instances +(\S+)", printed)[1])
    (command,) = explained(f"{line} -o", awkward)
    assert json.loads(cli.ok(*command, "--json").stdout)["results"][0]["correct"] == correct


@pytest.mark.parametrize(
    "line",
    [
        f"{FILTERS}.instance.RemoveWithValues -C 1 -S 0.5 -i gaps.arff",
        f"{FILTERS}.attribute.RandomProjection -N 2 -c last -i key.arff",
        f"{FILTERS}.instance.RemoveFolds -N 3 -S 2 -i dated.arff",
    ],
)
def test_the_explained_filter_gives_the_lines_values(cli, saved, awkward, line):
    wanted = arfftools.read(saved(run_line(f"$WEKA {line}", awkward, here), "wanted.arff"))
    (command,) = explained(line, awkward)
    given = arfftools.read(saved(cli.ok(*command).stdout, "given.arff"))
    assert given.values == pytest.approx(wanted.values, abs=1e-6, nan_ok=True)


def test_an_ordinary_file_is_explained_with_no_option_to_opt_out(awkward):
    (command,) = explained(f"{J48} -t plain.arff -o", awkward)
    assert command[2:] == ["--recipe", "j48", "--folds", "10", "--details"]


def test_an_explained_ranking_takes_a_date_as_weka_does(cli, awkward):
    (command,) = explained("InfoGainAttributeEval -i dated.arff -x 2", awkward)
    assert len(cli.ok(*command).stdout.splitlines()) > 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("IBk -l m -T far.arff", "each row is predicted alone"),
        ("SMO -t plain.arff", "areas rank by margin"),
        ("J48 -t tiny.arff", "'x' varies too little"),
        ("Standardize -i noise.arff", "'x' varies too little"),
        ("Standardize -i shares.arff", "taken as shares"),
        ("PrincipalComponents -M 1 -i plain.arff", "--dim 1"),
        ("FilteredClassifier -F Randomize -t plain.arff", "keeps its own seed"),
    ],
)
def test_a_difference_that_no_option_undoes_is_named(awkward, line, words):
    with pytest.warns(arfftools.DataWarning, match=words):
        explained(line, awkward)
