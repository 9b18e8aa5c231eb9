import numpy as np
import pytest

from arfftools.support.java_random import JavaRandom, java_hash


def test_known_first_draws():
    assert JavaRandom(42).uniforms(1)[0] == 0.7275636800328681
    assert JavaRandom(42).gaussians(1)[0] == pytest.approx(1.141905315473055, rel=1e-15)
    assert JavaRandom(42).shuffled(10).tolist() == [4, 6, 2, 1, 7, 9, 8, 5, 3, 0]


def test_grouping_of_draws_changes_nothing():
    random = JavaRandom(7)
    pieces = [random.gaussians(count) for count in (1, 2, 0, 3, 20_001, 4)]
    assert (np.concatenate(pieces) == JavaRandom(7).gaussians(20_011)).all()


@pytest.mark.parametrize("seed", [0, -1, 2**40, -(2**63)])
def test_integers_are_javas_even_when_draws_are_rejected(weka, seed):
    bounds = np.array([2**30 + 1, 3, 2**20, 1, 2**31 - 1] * 200)
    theirs = weka.java("java.util.Random")(seed)
    assert JavaRandom(seed).integers(bounds).tolist() == [
        theirs.nextInt(b) for b in bounds.tolist()
    ]


@pytest.mark.parametrize("text", ["", "a", "5.1,'t wo',?" * 9, "é\U0001f600"])
def test_a_texts_hash_is_javas(weka, text):
    assert java_hash(text) == weka.java("java.lang.String")(text).hashCode()
