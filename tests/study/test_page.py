import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools
from arfftools.study.reporting import study_plots as plots
from arfftools.support.errors import shell_line

NAME = r"=1+1 <script>$\bad{x$"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_names_stay_text(tmp_path):
    data = blobs(300, 8)
    data = replace(data, schema=replace(data.schema, relation=NAME))
    settings = arfftools.StudySettings(classifiers=("j48", "knn:3"), runs=2, repeats=3)
    study = arfftools.run_study(data, settings, out_dir=tmp_path, jobs=1)
    arfftools.write_report(study, tmp_path)

    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert NAME in page.text
    assert shell_line(["--recipe", study.best.recipe]) in page.text
    assert not {"script", "link"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(sources) == 4
    assert all(source.startswith("data:image/png") for source in sources)
    stems = {path.stem for path in tmp_path.glob("*.png")}
    assert stems == {"accuracy-j48", "accuracy-knn-3", "variance", "time"}
    assert json.loads((tmp_path / "study.json").read_text())["data"]["relation"] == NAME
    assert NAME not in (tmp_path / "report.html").read_text("utf-8")  # only escaped

    (axes,) = plots.accuracy_plot(study, "j48").axes
    assert axes.get_title("left") == f"{NAME}: j48"
    assert [line.get_label() for line in axes.lines] == ["PCA", "RP", "unreduced", "majority guess"]
    assert list(axes.lines[0].get_xdata()) == [1, 2, 3, 5]


@pytest.fixture(scope="module")
def study():
    data = blobs(60, 4)
    data = replace(data, values=data.values * [1, 1, 1, 1000, 1])
    options = {"dims": [1, 3], "methods": ["pca", "rp", "lsi"], "runs": 2, "repeats": 3}
    settings = arfftools.StudySettings(classifiers=["j48", "knn:1"], **options)
    return arfftools.run_study(data, settings, jobs=1)


def test_every_method_has_a_band_of_one_deviation(study):
    (axes,) = study.plot("j48").axes
    for method, band in zip(study.settings.methods, axes.collections, strict=True):
        rows = [row for row in study.summary if (row.method, row.classifier) == (method, "j48")]
        edges = {row.score + side * row.score_sd for row in rows for side in (-1, 1)}
        assert set(band.get_paths()[0].vertices[:, 1]) == edges


@pytest.mark.parametrize(
    ("classifier", "labels"),
    [("j48", ["unreduced"]), ("knn:1", ["unreduced, standardized", "unreduced, raw"])],
)
def test_unreduced_lines_that_would_hide_each_other_are_one(study, classifier, labels):
    (legend,) = study.plot(classifier).legends
    assert [text.get_text() for text in legend.texts if "unreduced" in text.get_text()] == labels


def test_the_time_plot_is_logarithmic_and_says_what_was_timed(study):
    (axes,) = plots.time_plot(study).axes
    assert axes.get_yscale() == "log"
    assert "to fit and to project all rows" in axes.get_ylabel()


def test_a_notebook_shows_a_study_and_its_plot(study):
    assert repr(study) == str(study)
    assert str(study).startswith("Percent correct, as mean (standard deviation), over 3 splits")
    assert study.plot()._repr_png_()[0].startswith(b"\x89PNG")


def test_the_command_writes_a_table_and_a_page_to_pass_around(cli):
    classifiers = "nb,j48 --min-leaf 5 --confidence 0.1"
    options = ["--dims", "2,3", "--methods", "pca", "--repeats", 2, "--jobs", 1]
    assert "extension" in cli.fails("study", IONOSPHERE, "--table", "table.doc", status=2)
    cli.ok("study", IONOSPHERE, *options, "--classifier", classifiers, "--table", "table.tex")
    lines = (cli.folder / "table.tex").read_text().splitlines()
    assert lines[2] == r"method & dim & nb & j48 & variance \% & reduce s \\"
    assert lines[6].startswith("PCA & 2 & ")
    page = (cli.folder / "ionosphere-study" / "report.html").read_text("utf-8")
    assert page.rindex("<img") < page.index("<code>")
    assert "arfftools train ionosphere.arff " in page
    assert IONOSPHERE.parent.name not in page
