"""`weka --recipe`, `weka --explain`, and a scheme as a recipe, against real Weka."""

import json
import re
import shlex
import shutil

import pytest
from support.datasets import assert_close
from support.weka_shell import in_weka, run_line

import arfftools
from arfftools import Pipeline
from arfftools.recipes.table import STEPS
from arfftools.weka.commands.line import explain, run
from arfftools.weka.commands.recipe import scheme_for
from arfftools.weka.table.scheme import UnsupportedError
from arfftools.weka.table.words import split_words

RECIPES = """
j48 --confidence 0.1 --min-leaf 3
j48 --binary-splits --no-raising --laplace
forest --trees 5 --seed 3 --max-depth 3
impute | forest --trees 3
ibk:3 --weighting inverse --distance manhattan
nb --kernel-density
smo --kernel poly --degree 3 --scaling standardize
smo --kernel rbf --gamma 0.5
oner --min-bucket 3
zeror
logistic --ridge 1
smo --cost 2
remove --attributes b,k | impute | normalize | ibk:3
remove --keep a,n | standardize | nb
remove --useless | onehot --all-labels | j48
discretize --method frequency --bins 3 --attributes 1 | nb
discretize --method mdl | nb
nominal --attributes b | nb
rows --where 'a>=0.5' | rows --where n!=x | rows --distinct | j48
balance | nb
pca --dim 2 | ibk:1
pca --variance 80% --covariance | ibk:1
rp --dim 3 --seed 7 --standardize | j48
rp --dim 2 --matrix sign --no-sqrt-dim | ibk:1
select --threshold 0.1 | nb
select --by cfs | nb
select --by gainratio --dim 2 | nb
reorder --attributes t,n | oner
cluster --clusters 3 --seed 4 | nb
cluster --method em --clusters 2 | nb
remove --type nominal | remove --matching a | normalize --min -1 | standardize --center-only | oner
rows --first 80% | rows --range 1-3 --invert | discretize --labels numbers | nb
remove --keep b,k | nbm
nb | decide --error-costs one=5
{j48,impute | ibk:3} | vote
string --attributes n | vectorize --weka --counts --ngrams 1-2 --prefix w --min-count 2 | nb
"""
# Random row filters have a scheme only without a classifier.
FILTERS = [
    "shuffle --seed 3",
    "sample --size 40% --seed 2",
    "sample --bias 1 --replace | impute",
    "balance --method undersample --ratio 1.1",
]
WITHOUT_A_SCHEME = {
    "knn",
    "svm",
    "kpca",
    "lda",
    "dct",
    "prune",
    "unit",
    "tfidf",
    "flatten",
    "append",
    "join",
    "derive",
    "rename",
    "relabel",
    "choose",
}
SCHEMES = [
    "trees.J48 -C 0.1 -M 5",
    "lazy.IBk -K 3",
    "meta.FilteredClassifier -F 'weka.filters.unsupervised.attribute.Remove -V -R 2,1,last'",
    "meta.AttributeSelectedClassifier -W weka.classifiers.rules.OneR -- -B 3",
]


def correct_in_weka(weka, words, path):
    name, *options = words
    printed = in_weka(weka)([name, "-t", str(path), "-x", "3", "-o", "-v", *options], b"").decode()
    return float(re.search(r"Correctly Classified Instances +(\S+)", printed)[1])


@pytest.mark.parametrize("recipe", RECIPES.strip().splitlines())
def test_a_recipes_scheme_gives_our_score_in_weka(weka, folder, recipe):
    path = folder / "full.arff"
    (ours,) = arfftools.evaluate(arfftools.read(path), [recipe], folds=3).results
    name, *options = split_words(scheme_for(recipe, path))
    assert correct_in_weka(weka, [name, *options], path) == ours.correct
    if "|" not in recipe:
        assert str(Pipeline.parse(shlex.join([name, *options]))) == ours.recipe


@pytest.mark.parametrize("recipe", FILTERS)
def test_a_filters_scheme_gives_our_rows_in_weka(weka, folder, saved, recipe):
    line = f"$WEKA {scheme_for(recipe)} -c last -i gaps.arff"
    theirs = arfftools.read(saved(run_line(line, folder, in_weka(weka))))
    assert_close(
        Pipeline.parse(recipe).fit_transform(arfftools.read(folder / "gaps.arff")), theirs, 1e-6
    )


def test_every_step_is_tried_or_has_no_scheme():
    tried = {
        step.name.partition(":")[0]
        for text in [*RECIPES.split("\n")[1:-1], *FILTERS]
        for step in Pipeline.parse(text).steps
    }
    assert set(STEPS) - tried - {"ib1", "linear"} == WITHOUT_A_SCHEME
    assert scheme_for("ib1") == "weka.classifiers.lazy.IB1"
    assert scheme_for("linear") == "weka.classifiers.functions.LinearRegression"


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ("kpca --dim 2 | j48", "the step `kpca --dim 2`"),
        ("vectorize --tfidf", "the step `vectorize --tfidf`"),
        ("{nb,j48} | choose --error-costs x=5", "the step `choose`"),
        ("sample | j48", "would give Resample another seed"),
        ("remove --attributes age | j48", "give a data file"),
    ],
)
def test_a_step_without_a_scheme_is_named(recipe, words):
    with pytest.raises(UnsupportedError, match=words):
        scheme_for(recipe)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_scheme_gives_wekas_score_as_a_recipe_and_explained(weka, cli, folder, scheme):
    path, (name, *options) = folder / "full.arff", shlex.split(f"weka.classifiers.{scheme}")
    wanted = correct_in_weka(weka, [name, *options], path)
    recipe = scheme.partition(".")[2]
    assert arfftools.evaluate(arfftools.read(path), [recipe], folds=3).results[0].correct == wanted
    _, *command = shlex.split(explain([name, "-t", str(path), "-x", "3", "-o", *options]))
    assert json.loads(cli.ok(*command, "--json").stdout)["results"][0]["correct"] == wanted


@pytest.mark.parametrize(
    "line",
    [
        "unsupervised.attribute.Remove -V -R 4,1 -i gaps.arff -o out.arff",
        "unsupervised.instance.RemoveWithValues -C 3 -L 2 -M -i gaps.arff -o out.arff",
        "unsupervised.attribute.AddExpression -E 'a1 * 2' -N z -c last -i gaps.arff -o out.arff",
        "supervised.instance.StratifiedRemoveFolds -N 3 -F 2 -c last -i gaps.arff -o out.arff",
        "unsupervised.attribute.Normalize -b -i gaps.arff -o out2.arff -r new.arff -s out.arff",
        "unsupervised.instance.Randomize -b -i gaps.arff -o out2.arff -r new.arff -s out.arff",
    ],
)
def test_an_explained_filter_gives_wekas_values(weka, cli, folder, saved, line):
    shutil.copytree(folder, cli.folder, dirs_exist_ok=True)
    theirs = run_line(f"$WEKA weka.filters.{line} && cat out.arff", folder, in_weka(weka))
    done = cli.shell(f'eval "$(arfftools weka --explain weka.filters.{line})"')
    assert done.returncode == 0, done.stderr
    assert_close(arfftools.read(cli.folder / "out.arff"), arfftools.read(saved(theirs)), 1e-6)


def test_our_own_steps_keep_their_meaning_in_any_case():
    assert str(Pipeline.parse("Discretize --bins 3 | NaiveBayes")) == "discretize --bins 3 | nb"
    assert (
        str(Pipeline.parse("Remove -R 1-2 | J48 -U")) == "remove --attributes 1-2 | j48 --unpruned"
    )


def test_a_vote_of_meta_classifiers_is_saved_and_explained_as_its_recipe(weka, folder, tmp_path):
    meta, j48 = "weka.classifiers.meta", "weka.classifiers.trees.J48"
    members = [
        f'{meta}.Vote -B "{j48} -M 3" -B "{j48} -M 5"',
        f'{meta}.CostSensitiveClassifier -M -cost-matrix "[0 2 1; 5 0 1; 1 1 0]" -W {j48}',
        f'{meta}.FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 1,3"',
    ]
    words = [f"{meta}.Vote", *(word for member in members for word in ("-B", member))]
    path, model = folder / "full.arff", str(tmp_path / "vote.model")
    run([*words, "-t", str(path), "-no-cv", "-o", "-d", model])
    explained = shlex.split(explain([*words, "-t", str(path)]))
    wanted = correct_in_weka(weka, words, path)
    for recipe in (str(arfftools.load_model(model)), explained[explained.index("--recipe") + 1]):
        assert recipe.startswith("{{j48 --min-leaf 3,j48 --min-leaf 5} | vote,j48 | decide")
        scores = arfftools.evaluate(arfftools.read(path), recipes=recipe, folds=3)
        assert scores.results[0].correct == wanted


@pytest.mark.parametrize(
    "line",
    [
        "Instances foo a b",
        "Instances append",
        "Remove -R 1 -b -i w.arff",
        "CfsSubsetEval -s BestFirst -i w.arff -x 3",
        "J48 -t w.arff -x 3 -no-cv",
        "RandomForest -print -t w.arff",
        "EM -t w.arff -T w.arff -c last",
    ],
)
def test_a_line_that_cannot_run_is_not_explained(line):
    with pytest.raises(arfftools.OptionError) as running:
        run(line.split())
    with pytest.raises(arfftools.OptionError, match=re.escape(str(running.value))):
        explain(line.split())


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        (r"CSVSaver -i w.arff -F \t -decimal 2", "--to tsv --decimals 2"),
        ("Normalize -i w.arff -decimal 0", "--decimals 0"),
        ("RemoveFolds -b -i w.arff -o a -r new.arff -s b", "arfftools convert new.arff -o b"),
        ("CSVLoader w.csv -E |", "--quote '|'"),
        ("TextDirectoryLoader -dir d -charset latin1", "d --encoding latin1"),
        ("J48 -l m -T w.arff -g", "--model m --tree-dot tree.dot"),
        ("J48 -l m -T w.arff -p 1 -distribution", "--model m --all-columns --probabilities"),
        ("J48 -t w.arff -p 0 -distribution", "--predictions predictions.csv --probabilities"),
        ("J48 -t w.arff -threshold-file t.csv -threshold-label y", "--roc t.png --positive y"),
    ],
)
def test_an_option_is_explained_by_its_counterpart(line, ending):
    assert explain(line.split()).replace('"', "'").endswith(ending)  # as on Windows


@pytest.mark.parametrize(
    "line",
    [
        "CSVSaver -F ;",
        "CSVSaver -N",
        "CSVLoader -L ok:no,yes w.csv",
        "CSVSaver -M NA",
        "J48 -k",
        "J48 -p 1",
        "TextDirectoryLoader -F",
        "AddClassification -error -serialized m",
        "InfoGainAttributeEval -x 3 -s 'Ranker -T 0.1'",
    ],
)
def test_an_option_without_a_counterpart_is_refused(line):
    with pytest.raises(UnsupportedError, match=" ".join(line.split()[:2]) + ".*, outside"):
        explain(shlex.split(line))
