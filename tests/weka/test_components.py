"""The PrincipalComponents evaluator, here and in real Weka. A component's sign is arbitrary."""

import re

import pytest
from support.weka_shell import here, in_weka, run_line

import arfftools
from arfftools.weka.commands.line import explain
from arfftools.weka.table.scheme import UnsupportedError

PCA = "weka.attributeSelection.PrincipalComponents"
RANKER = "weka.attributeSelection.Ranker"
SELECTED = "weka.classifiers.meta.AttributeSelectedClassifier"
IBK = "weka.classifiers.lazy.IBk"
FILTER = "weka.filters.supervised.attribute.AttributeSelection"
LINES = [
    f"{PCA} -i full.arff -A 1",
    f"{PCA} -i gaps.arff -c last -R 0.8 -A -1",
    f"{PCA} -i gaps.arff -c 3 -s '{RANKER} -N 2' -A 2",
    f"{PCA} -i amounts.arff -C -R 0.9 -A 0 -s '{RANKER} -T 0.1'",
    f"{PCA} -i sparse.arff -c 1 -s '{RANKER} -T 0.5 -N 3'",
    f"{PCA} -i full.arff -s '{RANKER} -T 0.9'",
    f"{SELECTED} -E '{PCA} -R 0.9' -S {RANKER} -t full.arff -x 3 -W {IBK}",
    f"{SELECTED} -E '{PCA} -C -A 1' -S '{RANKER} -N 2' -t gaps.arff -c 3 -T new.arff -W {IBK}",
    f"{SELECTED} -E '{PCA} -R 0.6' -S {RANKER} -t amounts.arff -c 1 -x 2 -W {IBK}",
    f"{SELECTED} -E '{PCA} -R 1' -S '{RANKER} -N 3' -t full.arff -x 2 -p 0 -W {IBK}",
    f"{SELECTED} -E {PCA} -S '{RANKER} -T 0.3' -t gaps.arff -W {IBK} -d saved.model > /dev/null"
    f" && $WEKA {SELECTED} -l saved.model -T new.arff",
    f"{FILTER} -E {PCA} -S '{RANKER} -N 2' -c last -i gaps.arff",
    f"{FILTER} -E '{PCA} -A 2' -S {RANKER} -i sparse.arff",
]


def without_signs(text):
    """Drop the times, and the signs of loadings and values. The matrix keeps its own."""
    text = re.sub(r"[\d.]+ seconds", "", text)
    matrix = re.findall(r"(?s) matrix\n(.*?)\n\n", text)
    lines = [re.sub(r"[-+' ]", "", line) for line in text.splitlines()]
    return [block.replace("-0 ", " 0 ") for block in matrix], list(filter(None, lines))


@pytest.mark.parametrize("line", LINES)
def test_the_output_is_wekas_up_to_sign(weka, folder, line):
    ours = run_line(f"$WEKA {line}", folder, here)
    theirs = run_line(f"$WEKA {line}", folder, in_weka(weka))
    assert without_signs(ours) == without_signs(theirs)


def test_with_wekas_signs_the_report_is_wekas_space_for_space(weka, folder):
    line = f"$WEKA {PCA} -i amounts.arff -C -R 0.5 -A -1"
    assert run_line(line, folder, here) == run_line(line, folder, in_weka(weka))


def test_the_last_component_of_all_has_the_merit_0_where_weka_prints_rounding_noise(folder):
    report = run_line(f"$WEKA {PCA} -i full.arff -c last", folder, here)
    assert re.search(r"\n 0 +5 \S+.*\n\nSelected attributes: 1,2,3,4,5 : 5", report)


def test_the_short_name_means_the_filter_unless_an_evaluator_is_wanted(folder):
    assert run_line("$WEKA PrincipalComponents -i full.arff", folder, here).startswith("@relation")
    line = "$WEKA AttributeSelectedClassifier -E PrincipalComponents -S Ranker -t full.arff -no-cv"
    assert "Eigenvectors" in run_line(line, folder, here)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-i full.arff -x 2", "PrincipalComponents -x is not"),
        ("-i full.arff -O", "PrincipalComponents -O is not"),
        ("-i full.arff -s BestFirst", "with BestFirst"),
        ("-i weights.arff", "on data with weights"),
    ],
)
def test_what_weka_fails_on_or_we_lack_is_refused(folder, options, words):
    with pytest.raises(UnsupportedError, match=words):
        run_line(f"$WEKA {PCA} {options}", folder, here)


def test_a_matrix_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr("arfftools.weka.printing.components.MOST_COLUMNS", 3)
    with pytest.raises(UnsupportedError, match="past the limit of 3"):
        run_line(f"$WEKA {PCA} -i full.arff", folder, here)


def test_it_is_explained_as_pca_or_says_where_that_differs(folder):
    assert explain([PCA, "-C", "-i", "w.arff"]).startswith("arfftools pca w.arff --variance 95%")
    scheme = f"AttributeSelectedClassifier -E '{PCA} -R 1' -S 'Ranker -N 2'"
    assert str(arfftools.Pipeline.parse(scheme)) == "pca --dim 2 | j48"
    with pytest.warns(arfftools.DataWarning, match="Ranker may keep fewer"):
        explain([PCA, "-s", "Ranker -N 2", "-i", str(folder / "full.arff")])
