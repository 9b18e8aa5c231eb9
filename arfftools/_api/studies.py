"""Comparisons, studies and their reports."""

from arfftools.study.answers import Answer as Answer
from arfftools.study.answers import Best as Best
from arfftools.study.answers import Loss as Loss
from arfftools.study.cells import Cell as Cell
from arfftools.study.comparison import Comparison as Comparison
from arfftools.study.comparison import compare as compare
from arfftools.study.jl import Bounds as Bounds
from arfftools.study.jl import Distortion as Distortion
from arfftools.study.jl import jl_bounds as jl_bounds
from arfftools.study.jl import jl_distortion as jl_distortion
from arfftools.study.reporting.page import write_report as write_report
from arfftools.study.runner import Study as Study
from arfftools.study.runner import run_study as run_study
from arfftools.study.settings import StudySettings as StudySettings
from arfftools.study.summary import SummaryRow as SummaryRow
from arfftools.study.trials import Trial as Trial
