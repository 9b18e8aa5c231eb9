import re

import arff
import numpy as np
import pytest
from support.datasets import assert_close, blobs
from support.places import IONOSPHERE, ROOT, SPAM, needs_posix

import arfftools


def test_runs_writes_and_scores_each_seed(cli, spam):
    report = cli.real.json("rp", SPAM, "--dim", 20, "--runs", 5, "--out-dir", "out")
    assert [run["seed"] for run in report["runs"]] == [42, 43, 44, 45, 46]
    assert (report["test_rows"], report["full"][0]["correct"]) == (1518, 1398)
    for run in report["runs"]:
        path = cli.folder / "out" / f"spam-rp20-gaussian-seed{run['seed']}.arff"
        assert cli.folder / run["file"] == path
        data = arfftools.read(path)
        assert_close(
            data, arfftools.RandomProjection(20, seed=run["seed"]).fit(spam).transform(spam)
        )
        assert arff.loads(path.read_text())["data"] == data.to_rows()
        scores = [result.correct for result in arfftools.evaluate(data).results]
        assert [result["correct"] for result in run["results"]] == scores
    percents = [run["results"][1]["percent_correct"] for run in report["runs"]]
    expected = {"min": min(percents), "mean": np.mean(percents), "max": max(percents)}
    assert report["summary"][1]["percent_correct"] == pytest.approx(expected)


def test_runs_names_its_files_by_its_options(cli):
    options = ("--matrix", "sign", "--standardize", "--no-sqrt-dim", "--no-evaluate")
    report = cli.json("rp", "--dim", 2, "--runs", 1, *options, stdin=IONOSPHERE.read_text())
    assert report["runs"][0]["file"] == "ionosphere-rp2-sign-standardize-no-sqrt-dim-seed42.arff"
    assert report["full"] == report["runs"][0]["results"] == []


def test_runs_only_writes_for_a_continuous_class(cli, saved):
    done = cli.ok("rp", saved(blobs(30, 4)), "--class", "1", "--dim", 2, "--runs", 2)
    assert "only writing" in done.stderr
    assert len(list(cli.folder.glob("data-rp2-*.arff"))) == 2


@needs_posix
def test_a_pipe_scores_what_python_scores(cli, spam):
    done = cli.real.shell(
        f"arfftools nominal '{SPAM}' | arfftools shuffle | arfftools pca --dim 20"
        " | arfftools evaluate"
    )
    assert "kept 20 components, 57.26% of the variance" in done.stderr
    reduced = arfftools.PCA(20).fit_transform(arfftools.Shuffle().fit_transform(spam))
    lines = [line.split()[:2] for line in done.stdout.splitlines()]
    for result in arfftools.evaluate(reduced).results:
        assert [result.classifier, f"{result.correct:,}"] in lines


def test_variance_is_the_published_one(cli):
    lines = (ROOT / "benchmarks" / "published" / "vincent-2004-variance.csv").read_text().split()
    dims, published = zip(
        *(line.split(",")[1:] for line in lines if line.startswith("spam")), strict=True
    )
    ours = cli.json("variance", SPAM, "--dims", ",".join(dims))["components"]
    np.testing.assert_allclose(
        [c["retained_percent"] for c in ours], np.array(published, float), atol=0.06
    )


def test_info(cli):
    info = cli.json("info", SPAM)
    assert (info["rows"], len(info["attributes"]), info["missing"]) == (4601, 58, 0)
    assert info["class_counts"] == {"0": 2788, "1": 1813}


def test_shards_projected_apart_join_into_the_whole(cli, saved, spam):
    whole = saved(spam, "whole.arff")
    shards = [
        saved(spam.take(slice(start, start + 2000)), f"{start}.arff") for start in (0, 2000, 4000)
    ]
    for on_whole, on_shard in [
        (["rp", "--dim", 9], ["rp", "--dim", 9]),
        (["pca", "--dim", 9, "--save", "p.filter"], ["apply", "--filter", "p.filter"]),
    ]:
        expected = cli.ok(*on_whole, whole).stdout
        parts = [cli.ok(*on_shard, shard).stdout.split("@data\n") for shard in shards]
        # Only the rows that a filter was fitted on come out with a comment that says so.
        headers = [header for header, _ in parts] + [expected.split("@data\n")[0]]
        assert len({re.sub("% arfftools fitted.*\n", "", header) for header in headers}) == 1
        joined = parts[0][0] + "@data\n" + "".join(rows for _, rows in parts)
        assert_close(
            arfftools.read(saved(joined, "a.arff")), arfftools.read(saved(expected, "b.arff"))
        )


def test_any_command_takes_any_format_on_a_pipe(cli):
    table = cli.ok("normalize", IONOSPHERE, "--to", "csv").stdout
    assert table.startswith("a01,a02,")
    assert cli.json("evaluate", "--from", "csv", stdin=table)["test_rows"] == 116
    assert cli.json("check", "--from", "csv", stdin=table)["ok"]
