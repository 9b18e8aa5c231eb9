"""J48 and the forest."""

from bench import correct, finished, weka_correct
from measure import INNER, J48, OURS, PEER, SKLEARN, WEKA, Command
from numpy.testing import assert_allclose, assert_equal
from registry import job


@job
def j48_fit(bench):
    lines = (f"{INNER} fit", f"{INNER} weka_fit", f"{PEER} fit")
    ours, weka, peer = bench.race(*(Command(f"{x} train.arff", is_inner=True) for x in lines))
    bench.speed("J48's fit alone, 67,000 × 20", ours, "Weka", weka)
    bench.speed("The same", ours, "scikit-learn", peer)
    assert_equal(float(ours.output.split()[1]), float(weka.output.split()[1]))


def _score(bench, title, our_options, weka_line, weka_rounds, at_least):
    ours, weka = bench.race(
        Command(f"{OURS} evaluate {our_options} --json", 5), Command(weka_line, weka_rounds)
    )
    bench.speed(title, ours, "Weka", weka, at_least=at_least)
    if finished(ours, weka):
        assert_equal([correct(ours)], weka_correct(weka))


@job
def j48_folds(bench):
    ours, weka = "labelled.arff --folds 10 --classifier j48", f"{J48} -t labelled.arff -x 10"
    _score(bench, "J48, 10 folds of Spambase", ours, weka, 3, 7)


@job
def forest_folds(bench):
    weka_line = f"{WEKA} weka.classifiers.trees.RandomForest -v -o -t labelled.arff -x 10"
    ours, weka, peer = bench.race(
        Command(f"{OURS} evaluate labelled.arff --folds 10 --classifier forest --json", 3),
        Command(f"{weka_line} -num-slots 0"),
        Command(f"{PEER} forest labelled.arff", 3),
    )
    bench.speed("`forest`, 10 folds of Spambase", ours, "Weka, on all cores", weka, at_least=4)
    bench.speed("The same", ours, f"{SKLEARN}, on all cores", peer, at_least=1.5)
    if finished(ours, weka, peer):
        assert_equal([correct(ours)], weka_correct(weka))
        assert_allclose(correct(ours), int(peer.output), rtol=0.01)


@job
def recipe_folds(bench):
    recipe = "--recipe 'discretize --method mdl | j48'"
    weka = (
        f"{WEKA} weka.classifiers.meta.FilteredClassifier -v -o -t labelled.arff -x 10 "
        "-F weka.filters.supervised.attribute.Discretize -W weka.classifiers.trees.J48"
    )
    title = f"`{recipe}`, 10 folds of Spambase"
    _score(bench, title, f"labelled.arff --folds 10 {recipe}", weka, 3, 4)


@job
def j48_words(bench):
    weka = f"{J48} -t words.arff -split-percentage 67"
    _score(bench, "J48, Yahoo", "words.arff --split 67 --classifier j48", weka, 1, 25)
