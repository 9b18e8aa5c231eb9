import itertools
import warnings

import numpy as np
import pytest
from support import weka as real
from support.datasets import assert_same, awkward, blobs

import arfftools
from arfftools import Attribute, Cluster, DataError, Dataset, DataWarning, Schema
from arfftools.filters.clusters import cluster, kmeans
from arfftools.filters.clusters.classes import classes_to_clusters
from arfftools.support.allow import allowing
from arfftools.support.weka_mode import weka_mode


def example(name):
    return arfftools.read(real.example(name), class_attribute=None)


def wekas(weka, saved, data, name, options):
    """The fitted clusterer, the rows as Weka holds them, and their clusters."""
    rows = weka.load(saved(data))
    rows.setClassIndex(-1)
    model = weka.make(f"clusterers.{name}", options)
    model.buildClusterer(rows)
    return model, rows, [model.clusterInstance(row) for row in real.instances(rows)]


def iterations(model):
    return int(str(model).split("iterations")[1].split(":")[1].split()[0])


def clusters_of(step, data):
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        result = step.fit_transform(data).to_dense()
    return result.values[:, result.schema.positions["cluster"]].tolist()


@pytest.mark.parametrize("case", ["iris", "labor", "weather.nominal", *range(14)])
def test_k_means_is_wekas_to_the_last_bit(weka, saved, monkeypatch, case):
    data = example(case) if isinstance(case, str) else awkward(case).with_class(None)
    for count, most in ((3, 500), (12, 3)):
        model, _, expected = wekas(weka, saved, data, "SimpleKMeans", f"-N {count} -I {most}")
        for cells in (kmeans.CACHED_CELLS, 8):  # the second takes the ways of large data
            with monkeypatch.context() as patch:
                patch.setattr(kmeans, "CACHED_CELLS", cells)
                step = Cluster(clusters=count, max_iterations=most)
                assert clusters_of(step, data) == expected
            assert step.squared_error_ == model.getSquaredError()
            assert step.iterations_ == iterations(model)
            assert step.sizes_.tolist() == list(model.getClusterSizes())
            assert step.centres_.tolist() == real.values(model.getClusterCentroids()).tolist()


def test_k_means_on_many_rows_far_from_zero_is_wekas(weka, saved):
    values = np.round(blobs(2500, 30).values[:, :-1], 1) + np.arange(30) ** 4
    data, step = Dataset.from_arrays(values), Cluster(clusters=5, seed=-3)
    model, _, expected = wekas(weka, saved, data, "SimpleKMeans", "-N 5 -S -3")
    assert clusters_of(step, data) == expected
    assert (step.squared_error_, step.iterations_) == (model.getSquaredError(), iterations(model))


@pytest.mark.parametrize(
    ("case", "count"),
    [("iris", 3), ("labor", 3), ("weather.numeric", None), *((seed, 3) for seed in range(8))],
)
def test_em_is_wekas(weka, saved, case, count):
    data = example(case) if isinstance(case, str) else awkward(case).with_class(None)
    model, rows, expected = wekas(weka, saved, data, "EM", f"-N {count or -1}")
    step = Cluster("em", count)
    assert clusters_of(step, data) == expected
    assert step.iterations_ == iterations(model)
    densities = [model.logDensityForInstance(row) for row in real.instances(rows)]
    assert step.log_likelihood_ == pytest.approx(np.mean(densities), abs=1e-6)
    assert step.summary(data)["log_likelihood"] == pytest.approx(step.log_likelihood_)


def test_em_chooses_wekas_number_of_clusters(weka, saved):
    data = example("iris").take(slice(0, 100, 3))
    model, _, expected = wekas(weka, saved, data, "EM", "-S 7")
    assert clusters_of(Cluster("em", seed=7), data) == expected
    assert model.numberOfClusters() > 1


def test_new_rows_get_add_clusters_labels(weka, saved):
    data = arfftools.read(real.example("labor"))
    train, test = data.take(slice(30)), data.take(slice(30, None))
    theirs, rows = weka.make("filters.unsupervised.attribute.AddCluster"), weka.load(saved(train))
    theirs.setInputFormat(rows)
    use = weka.java("weka.filters.Filter").useFilter
    use(rows, theirs)
    expected = [row[-1] for row in real.rows(use(weka.load(saved(test)), theirs))]
    result = Cluster().fit(train).transform(test)
    assert result.schema.names[-2:] == ("cluster", "class")
    assert result.column("cluster") == expected


@pytest.mark.parametrize("method", ["kmeans", "em"])
def test_large_sparse_data_stays_sparse_and_gives_the_same(monkeypatch, method):
    data = arfftools.Discretize(bins=3, attributes="1-2").fit_transform(blobs(200, 9, density=0.6))
    dense = Cluster(method, 3)
    expected = dense.fit_transform(data)
    monkeypatch.setattr(cluster, "_MOST_CELLS_MADE_DENSE", 0)
    step = Cluster(method, 3)
    result = step.fit_transform(data.to_sparse())
    assert result.is_sparse
    assert_same(result, expected)
    np.testing.assert_allclose(step.centres_, dense.centres_, atol=1e-9)


@pytest.mark.parametrize(("factor", "offset"), [(1e-310, 0), (1, 1e12)])
def test_large_sparse_data_of_any_scale_gets_the_right_error(monkeypatch, factor, offset):
    data = Dataset.from_arrays(blobs(40, 3).values[:, :-1] * factor + offset)
    expected = Cluster().fit(data).squared_error_
    monkeypatch.setattr(cluster, "_MOST_CELLS_MADE_DENSE", 0)
    assert Cluster().fit(data.to_sparse()).squared_error_ == pytest.approx(expected, rel=1e-5)


def test_ids_and_unlisted_columns_have_no_say():
    data = blobs(60, 4)
    expected = clusters_of(Cluster(), arfftools.Remove("x1").fit_transform(data))
    assert clusters_of(Cluster(), data.with_ids("x1")) == expected
    assert clusters_of(Cluster(attributes="2-4"), data) == expected
    assert clusters_of(Cluster(), data) != expected


@pytest.mark.parametrize("seed", range(25))
def test_classes_go_to_clusters_as_a_full_search_sends_them(seed):
    random = np.random.default_rng(seed)
    clusters, classes = random.integers(4, size=9), random.integers(3, size=9)
    schema = Schema("r", [Attribute.nominal("class", "abc")])
    found = classes_to_clusters(Dataset(schema, classes[:, None], np.ones(9)), clusters, 4)
    options = [[-1, *sorted(set(classes[clusters == each]))] for each in range(4)]
    errors, best = min(
        (int((np.array(choice)[clusters] != classes).sum()), choice)
        for choice in itertools.product(*options)
        if all(choice.count(code) <= 1 for code in range(3))
    )
    assert found["incorrect"] == errors
    assert found["assigned"] == [None if code < 0 else "abc"[code] for code in best]


def test_what_cannot_be_clustered_gets_a_message():
    data = blobs(6, 2)
    with pytest.warns(DataWarning, match="found only 6 clusters"):
        clustered = Cluster(clusters=9).fit_transform(data)
    for step, given, cause in [
        (Cluster(), clustered, "named 'cluster' already"),
        (Cluster(), data.with_ids("1-2"), "needs a numeric or nominal attribute"),
        (Cluster(), Dataset.from_arrays([[1], [np.inf]]), "holds infinity"),
        (Cluster(), Dataset.from_arrays([[1.7e308], [-1.7e308]]), "overflows"),
        (Cluster("em", 1), Dataset.from_arrays([[1e200], [-1e200]]), "overflows"),
        (Cluster(), Dataset.from_arrays([[1], [2]], weights=[0, 0]), "weight above 0"),
    ]:
        with pytest.raises(DataError, match=cause):
            step.fit(given)


def test_the_summary_and_the_plot(cli):
    iris = real.example("iris")
    summary = cli.json("cluster", iris, "--clusters", 4, "--summary")
    assert (summary["iterations"], summary["squared_error"]) == (4, 5.532831003081898)
    assert [each["rows"] for each in summary["clusters"]] == [42, 29, 29, 50]
    assert summary["clusters"][3]["centre"]["sepallength"] == pytest.approx(5.006)
    text = cli.ok("cluster", iris, "--clusters", 3, "--summary").stdout
    assert "Incorrectly clustered: 17 rows (11.33%)" in text
    assert "needs --summary" in cli.fails("cluster", iris, "--json", status=2)
    cli.ok("plot", "--class", "cluster", "-o", "c.svg", stdin=cli.ok("cluster", iris).stdout)
    assert "cluster2" in (cli.folder / "c.svg").read_text("utf-8")


def test_a_very_far_row_goes_to_the_nearest_centre():
    fitted = Cluster().fit(Dataset.from_arrays([[0], [0.1], [0.9], [1]]))
    with weka_mode():  # which lifts the refusal of far rows too
        assert (
            fitted.transform(Dataset.from_arrays([[-1e6], [1e6]])).column("cluster")
            == ["cluster1"] * 2
        )
    with allowing("far"):
        clusters = fitted.transform(Dataset.from_arrays([[0], [1], [-1e6], [1e6]])).column(
            "cluster"
        )
    assert clusters[2:] == clusters[:2]
