"""A study's plots as files, and its one self-contained page."""

import base64
import os
import re
from collections.abc import Sequence
from importlib.resources import files as package_files
from pathlib import Path

from arfftools.formats import files
from arfftools.reports import study_text
from arfftools.reports.table import figure
from arfftools.study.answers import metric_of
from arfftools.study.runner import Study
from arfftools.study.settings import options_of
from arfftools.study.storage.folder import REPORT, versions

_NOT_IN_FILE_NAMES = re.compile(r"[^\w.]+")


def write_report(study: Study, out_dir: files.Location) -> None:
    """Write report.html, and each plot as PNG and PDF."""
    write_page(study, out_dir, study_text.ANY_INPUT)


def write_page(study: Study, out_dir: files.Location, train_arguments: Sequence[str]) -> None:
    import jinja2

    from arfftools.reports.plots import canvas
    from arfftools.reports.plots import study as plots

    figures = {
        f"accuracy-{_NOT_IN_FILE_NAMES.sub('-', classifier)}": (
            f"{study_text.metric_heading(study)} of {classifier} against dimension",
            plots.accuracy_plot(study, classifier),
        )
        for classifier in study.settings.classifiers
    }
    if any(row.retained_percent is not None for row in study.summary):
        figures["variance"] = ("Retained variance against dimension", plots.retained_plot(study))
    figures["time"] = ("Seconds to reduce against dimension", plots.time_plot(study))
    os.makedirs(out_dir, exist_ok=True)
    images = []
    for stem, (description, plot) in figures.items():
        png = Path(out_dir, f"{stem}.png")
        canvas.save(plot, png)
        plot.set_layout_engine("none")  # the PDF keeps the PNG's layout, which is slow to find
        canvas.save(plot, Path(out_dir, f"{stem}.pdf"))
        images.append((description, base64.b64encode(png.read_bytes()).decode()))
    source = package_files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    page = template.render(
        study=study,
        text=study_text,
        images=images,
        versions=versions(),
        figure=figure,
        options=options_of(study.settings),
        decimals=metric_of(study.settings).decimals,
        train_arguments=train_arguments,
    )
    with files.writing(Path(out_dir, REPORT)) as file:
        file.write(page.encode())
