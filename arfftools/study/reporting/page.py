"""A study's plots as files, and its one self-contained page."""

import base64
import os
from importlib.resources import files as package_files
from pathlib import Path

from arfftools.formats import files
from arfftools.study.findings import StudyFindings
from arfftools.study.reporting import study_text
from arfftools.study.reporting.study_text import ANY_INPUT, StudyInput
from arfftools.study.storage import report_files
from arfftools.study.storage.folder import versions
from arfftools.study.storage.study_folder import require_report_replaceable
from arfftools.support.tables import figure


def write_report(study: StudyFindings, out_dir: files.Location) -> None:
    """Write report.html, and each plot as PNG and PDF.

    It replaces only the files that it wrote for data of the same name.

    In Python:
        >>> radar = arfftools.read("ionosphere.arff")
        >>> settings = arfftools.StudySettings(dims=[5], methods=["pca"], repeats=2)
        >>> arfftools.write_report(arfftools.run_study(radar, settings, jobs=1), "radar")
        >>> import os
        >>> os.path.exists("radar/report.html")
        True
    """
    write_page(study, out_dir, ANY_INPUT)


def write_page(study: StudyFindings, out_dir: files.Location, source: StudyInput) -> None:
    import jinja2

    require_report_replaceable(out_dir, study.plan, study.relation)
    os.makedirs(out_dir, exist_ok=True)
    mark = report_files.report_mark(study.relation)
    images = _write_plots(study, Path(out_dir), mark)
    template_text = package_files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    template = jinja2.Template(template_text, autoescape=True, undefined=jinja2.StrictUndefined)
    page = template.render(
        study=study,
        text=study_text,
        images=images,
        versions=versions(),
        figure=figure,
        mark=mark,
        # The page is passed around, and should not tell where its author keeps the data.
        source=source._replace(file=os.path.basename(os.path.normpath(source.file))),
    )
    _write(Path(out_dir, report_files.REPORT), page.encode())


def _write_plots(study: StudyFindings, folder: Path, mark: str) -> list[tuple[str, str]]:
    """Write each plot's files, and give its description with its PNG in Base64."""
    from arfftools.reports.plots import canvas
    from arfftools.study.reporting.study_plots import accuracy_plot, retained_plot, time_plot

    plots = []
    for classifier in study.plan.classifiers:
        stem = report_files.accuracy_plot_name(classifier)
        subject = f"{study_text.metric_heading(study)} of {classifier}"
        plots.append((stem, subject, accuracy_plot(study, classifier)))
    if any(row.retained_percent is not None for row in study.summary):
        plots.append((report_files.VARIANCE_PLOT, "Retained variance", retained_plot(study)))
    plots.append((report_files.TIME_PLOT, "Seconds to reduce", time_plot(study)))

    images = []
    for stem, subject, plot in plots:
        png = canvas.render(plot, "png", keywords=mark)
        _write(folder / f"{stem}.png", png)
        plot.set_layout_engine("none")  # the PDF keeps the PNG's layout, which is slow to find
        _write(folder / f"{stem}.pdf", canvas.render(plot, "pdf", keywords=mark))
        images.append((f"{subject} against dimension", base64.b64encode(png).decode()))
    return images


def _write(path: Path, contents: bytes) -> None:
    with files.writing(path) as file:
        file.write(contents)
