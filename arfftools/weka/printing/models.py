"""The printed models of the classifiers that hold others, around those of their members."""

from collections.abc import Iterable

import numpy as np

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_aligned
from arfftools.weka.files.writing import arff_header
from arfftools.weka.printing.numbers import matrix_decimals
from arfftools.weka.table.classes.meta import cost_rows
from arfftools.weka.table.scheme import Scheme


def filtered_text(scheme: Scheme, filtered: Schema, base_text: str) -> str:
    return (
        f"FilteredClassifier using {scheme['-W']} on data filtered through {scheme['-F']}\n\n"
        f"Filtered Header\n{arff_header(filtered)}\n\nClassifier Model\n{base_text}"
    )


def selected_text(selection_report: str, reduced: Schema, base_text: str) -> str:
    return (
        f"AttributeSelectedClassifier:\n\n{selection_report}\n\n"
        f"Header of reduced data:\n{arff_header(reduced)}\n\nClassifier Model\n{base_text}"
    )


def cost_sensitive_text(scheme: Scheme, base_text: str) -> str:
    costs = np.array(cost_rows(scheme["-cost-matrix"]))
    decimals = matrix_decimals(np.abs(costs - np.rint(costs)))
    width = len(str(int(np.abs(costs).max())))
    if decimals:
        width += decimals + 1
    table = ""
    for row in costs.tolist():
        table += "".join(f" {format_aligned(cost, width, decimals)}" for cost in row) + "\n"
    return (
        "CostSensitiveClassifier using minimized expected misclasification cost\n\n"
        f"{scheme['-W']}\n\nClassifier Model\n{base_text}\n\nCost Matrix\n{table}"
    )


def vote_text(scheme: Scheme, member_texts: Iterable[str]) -> str:
    members = "".join(f"\t{member}\n" for member in scheme["-B"])
    text = (
        f"Vote combines the probability distributions of these base learners:\n{members}"
        "using the 'Average' combination rule \n"
    )
    if scheme["-do-not-print"]:
        return text
    return text + "\nAll the models:\n\n" + "".join(f"{each}\n" for each in member_texts)


def mapped_text(scheme: Scheme, base_text: str, mappings: str) -> str:
    origin = f"Model sourced from: {scheme['-L']}\n\n" if scheme["-L"] else ""
    report = "" if scheme["-M"] else f"\n{mappings}"
    return f"InputMappedClassifier:\n\n{origin}{base_text}{report}"
