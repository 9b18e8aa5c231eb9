"""Each filter's traits against what it does."""

from dataclasses import replace

import numpy as np
import pytest
from support.filters import CASES, mixed, save_table_to_join

import arfftools
from arfftools.data.provenance.facts import Leak
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import NORMALIZED, STANDARDIZED

# The options on which traits depend, and the word that each then has in a file's history.
VARIANTS = {
    "rp --dim 3": Leak.NOTHING,
    "pca --dim 3 --covariance": Leak.VALUES,
    "remove --attributes y": Leak.NOTHING,
    "nominal --attributes text": Leak.NOTHING,
    "discretize --method mdl": Leak.CLASS,
    "vectorize --max-words 1 --weka --idf": Leak.CLASS,
    "rows --no-outliers": Leak.VALUES,
    "sample --size 50%": Leak.NOTHING,
    "sample --replace": Leak.COPIES,
    "balance": Leak.CLASS,
    "balance --method undersample": Leak.NOTHING,
    "balance --method oversample": Leak.COPIES,
    "remove --type date --matching 'y.*'": Leak.NOTHING,
    "remove --max-missing 1%": Leak.VALUES,
    "normalize --min -1": Leak.VALUES,
    "standardize --center-only": Leak.VALUES,
    "impute --method median": Leak.VALUES,
    "impute --value 0": Leak.NOTHING,
    "relabel --merge-rare 9 --into other": Leak.VALUES,
    "discretize --labels dates": Leak.VALUES,
    "rows --first 25% --invert": Leak.NOTHING,
    "sample --size 50% --bias 0.5": Leak.NOTHING,
    "sample --replace --invert": Leak.NOTHING,
    "balance --method smote --label yes --neighbours 2": Leak.COPIES,
    "vectorize --weka --counts --normalize --one-dictionary": Leak.VALUES,
    "select --threshold 0.1": Leak.CLASS,
}


@pytest.fixture(params=[*CASES, *VARIANTS])
def step(request, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table_to_join(tmp_path)
    saved(
        replace(with_column(rows().take(slice(20, 23)), "y", [7, 8, 9]), weights=np.ones(3)),
        "more.arff",
    )
    if request.param in CASES:
        return CASES[request.param].step.clone()
    return arfftools.Pipeline(request.param).steps[0]


def with_column(data, name, cells):
    values = data.values.copy()
    values[:, data.schema.positions[name]] = cells
    return replace(data, values=values)


def rows():
    """The class follows x and is uneven, and y has an outlier."""
    data = with_column(mixed(), "class", mixed().values[:, 1] > 6)
    return with_column(data, "y", [*np.linspace(0, 1, 23), 50])


def cells(data, *left_out):
    names = [name for name in data.schema.names if name not in left_out]
    return repr([(name, data.column(name)) for name in names] + data.weights.tolist())


@pytest.mark.parametrize(("recipe", "leak"), VARIANTS.items())
def test_the_history_follows_the_traits(recipe, leak):
    (entry,) = arfftools.Pipeline(recipe).fit_transform(rows()).schema.provenance.history
    assert (entry.name, entry.leak) == (recipe.split()[0], leak)


def test_uses_class(step):
    other = with_column(rows(), "class", np.arange(24) % 3 == 1)
    first, second = (cells(step.fit_transform(data), "class") for data in (rows(), other))
    assert (first != second) == step.traits.uses_class


def test_learns_from_rows(step):
    """A column filter then changes the same rows otherwise; a row filter's choice may differ."""
    if isinstance(step, RowFilter):
        other = with_column(rows(), "y", np.linspace(0, 1, 24))
        other = with_column(other, "class", np.arange(24) % 3 == 1)
        results = [cells(step.fit_transform(d), "y", "class") for d in (rows(), other)]
    else:
        other = with_column(with_column(rows(), "zero", np.arange(24)), "count", 1)
        results = [cells(step.fit(d).transform(rows())) for d in (rows(), other.take(slice(9, 15)))]
    assert (results[0] != results[1]) == step.traits.learns_from_rows


def test_chooses_rows_and_copies_rows(step):
    """Each row is known by its weight."""
    data = replace(rows(), weights=np.arange(1, 25) + 0.5)
    result = step.fit_transform(data)
    assert (len(result) != len(data) or len(set(result.weights)) < 24) == step.traits.chooses_rows
    given = [weight for weight in result.weights if weight in data.weights]
    assert (len(set(given)) < len(given)) == step.traits.copies_rows


def test_is_random(step):
    other = replace(step, seed=step.seed + 1) if hasattr(step, "seed") else step
    differs = cells(step.fit_transform(rows())) != cells(other.fit_transform(rows()))
    assert differs == step.traits.is_random


def test_takes_text(step):
    """The trait says that it may: `nominal` cannot tell from its options."""
    is_left = len(step.fit_transform(rows()).schema.predictors("string"))
    assert is_left or step.traits.takes_text or step.traits.only_removes


def test_keeps_sparse(step):
    if step.traits.keeps_sparse:
        assert step.fit_transform(rows().to_sparse()).is_sparse


def test_holds_training_rows(step):
    """Then what is saved grows with the rows."""
    many = arfftools.Dataset.concatenate([rows()] * 9)
    few, more = (
        sum(np.size(v) for v in step.fit(d).records()[0].learned.values() if hasattr(v, "shape"))
        for d in (rows(), many)
    )
    holds_a_fixed_number = hasattr(step, "starts_") or hasattr(step, "keys_")  # k-means, join
    assert (more > 3 * few or holds_a_fixed_number) == step.traits.holds_training_rows


def test_only_removes_and_renames_labels(step):
    data, traits = rows(), step.traits
    result = step.fit_transform(data)
    if traits.only_removes:
        assert all(result.column(name) == data.column(name) for name in result.schema.names)
    labels = {a.name: a.labels for a in data.schema.attributes if a.labels}
    renamed = [a for a in result.schema.attributes if labels.get(a.name, a.labels) != a.labels]
    assert any(attribute.labels for attribute in renamed) == traits.renames_labels


def test_scaling(step):
    """Once the columns are scaled, their units no longer count."""
    if step.traits.scaling in (STANDARDIZED, NORMALIZED):
        other = with_column(rows(), "x", rows().values[:, 1] * 1000)
        first, second = (step.fit_transform(data).values for data in (rows(), other))
        np.testing.assert_allclose(first, second, atol=1e-9)


def test_files(step, tmp_path):
    for path in tmp_path.iterdir():
        path.unlink()
    if not step.traits.files:
        step.fit_transform(rows())
        return
    with pytest.raises((OSError, arfftools.DataError), match=step.traits.files[0]):
        step.fit_transform(rows())


@pytest.mark.parametrize("recipe", VARIANTS)
def test_options_survive_saving(recipe, tmp_path):
    fitted = arfftools.Pipeline(recipe).fit(rows())
    fitted.save(tmp_path / "saved")
    loaded, new = arfftools.load_filter(tmp_path / "saved"), rows().take(slice(2, 12))
    assert str(loaded) == recipe
    assert cells(loaded.transform(new)) == cells(fitted.transform(new))
