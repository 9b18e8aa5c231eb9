import json
from dataclasses import replace
from html.parser import HTMLParser

from support.datasets import blobs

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
