"""The rows of the classifiers that hold others."""

from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_as_java
from arfftools.support.errors import OptionError, quoted
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import NUMERIC_CLASS
from arfftools.weka.table.classes.classifiers import COMMON, PACKAGE
from arfftools.weka.table.classes.selection import selection_differences, selection_filter
from arfftools.weka.table.ranges import class_labels, require_header
from arfftools.weka.table.scheme import Flag, FlagUse, Routine, Scheme, WekaClass
from arfftools.weka.table.translation import calls_without_header, in_turn

_SEED = Flag("-S", 1, FlagUse.READ)


def _base(default: str) -> Flag:
    return Flag("-W", f"{PACKAGE}.{default}", FlagUse.READ, holds="classifier", is_base=True)


def _filtered_differences(scheme: Scheme) -> list[str]:
    differences = []
    for member in (*in_turn(scheme["-F"]), scheme["-W"]):
        # The seed of a class that holds others decides nothing itself.
        if member.row.seed_flag and member.row.routine is Routine.STEPS:
            differences.append(
                f"{member.name} keeps its own seed; FilteredClassifier would give it another"
            )
        if member.drops_test_rows:
            differences.append(f"every test row is scored; in Weka, {member.name} would drop some")
    return differences


def _selected_parts(scheme: Scheme) -> list[Scheme]:
    return [selection_filter(scheme["-E"], scheme["-S"]), scheme["-W"]]


def cost_rows(text: str) -> list[list[float]]:
    """Read a square matrix that is written as in Matlab: [0 5; 1 0]."""
    try:
        rows = [list(map(float, row.split())) for row in text.strip("[] ").split(";")]
        if all(len(row) == len(rows) for row in rows):
            return rows
    except ValueError:
        pass
    raise OptionError(f"-cost-matrix takes a square matrix such as [0 5; 1 0], not {quoted(text)}")


def _matrix_text(text: str) -> str:
    rows = (" ".join(map(format_as_java, row)) for row in cost_rows(text))
    return f"[{'; '.join(rows)}]"


def error_costs_of(scheme: Scheme, schema: Schema | None) -> str:
    """Write CostSensitiveClassifier's matrix as a value of --error-costs."""
    for needed in ("-M", "-cost-matrix"):
        if not scheme[needed]:
            raise scheme.refusal(f"without {needed}", "give it, to predict the cheapest label")
    labels = class_labels(require_header(schema, scheme.name))
    rows = cost_rows(scheme["-cost-matrix"])
    if len(rows) != len(labels):
        raise OptionError(f"-cost-matrix has {len(rows)} rows, and the class {len(labels)} labels")
    if min(map(min, rows)) < 0:
        raise scheme.refusal("with a negative cost")
    names = [label if label.isalnum() else f'"{label}"' for label in labels]
    costs = []
    for actual, row in enumerate(rows):
        for predicted, cost in enumerate(row):
            usual_cost = 0 if actual == predicted else 1
            # One is always written, since the option cannot be empty.
            if cost != usual_cost or (actual, predicted) == (0, 1):
                costs.append(f"{names[actual]}:{names[predicted]}={cost:.17g}")
    return ",".join(costs)


def _decide(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return [call("decide", error_costs=error_costs_of(scheme, schema))]


def _vote(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    # The header is no help: a member's filter would have to be fitted to give the next one's.
    return vote_of([calls_without_header(member) for member in scheme["-B"]])


def vote_of(voters: list[list[StepCall]]) -> list[StepCall]:
    """Give the steps that average these recipes."""
    return [StepCall("vote", members=voters)] if len(voters) > 1 else voters[0]


def refuse_graph(scheme: Scheme) -> None:
    raise scheme.refusal("-g", "only J48's tree can be drawn")


def _holder(name: str, step: str, *flags: Flag, **fields: Any) -> WekaClass:
    return WekaClass(f"classifiers.{name}", "classifier", step, flags, **fields)


FILTERED_CLASSIFIER = _holder(
    "meta.FilteredClassifier",
    "",
    Flag("-F", "weka.filters.supervised.attribute.Discretize", FlagUse.READ, holds="filter"),
    Flag("-doNotCheckForModifiedClassAttribute", ours=FlagUse.NO_EFFECT),
    _SEED,
    _base("trees.J48"),
    *COMMON,
    routine=Routine.FILTER_FIRST,
    seed_flag="-S",
    hands_on_batch_size=True,
    parts=lambda scheme: [scheme["-F"], scheme["-W"]],
    differences=_filtered_differences,
    instead='`--recipe "FILTER \\| CLASSIFIER"`',
)
_ATTRIBUTE_SELECTED_CLASSIFIER = _holder(
    "meta.AttributeSelectedClassifier",
    "",
    Flag("-E", "weka.attributeSelection.CfsSubsetEval", FlagUse.READ, holds="evaluator"),
    Flag("-S", "weka.attributeSelection.BestFirst", FlagUse.READ, holds="search"),
    _base("trees.J48"),
    *COMMON,
    routine=Routine.SELECT_FIRST,
    hands_on_batch_size=True,
    parts=_selected_parts,
    differences=selection_differences,
    instead='`--recipe "select \\| CLASSIFIER"`',
)
COST_SENSITIVE_CLASSIFIER = _holder(
    "meta.CostSensitiveClassifier",
    "decide",
    Flag("-cost-matrix", "", FlagUse.READ, read=_matrix_text, becomes="--error-costs"),
    Flag("-M", ours=FlagUse.READ),
    _SEED,
    _base("rules.ZeroR"),
    *COMMON,
    routine=Routine.LEAST_COST,
    seed_flag="-S",
    hands_on_batch_size=True,
    steps=_decide,
    parts=lambda scheme: [scheme["-W"], scheme],
    refuses=[NUMERIC_CLASS],
)
VOTE = _holder(
    "meta.Vote",
    "vote",
    _SEED,
    Flag("-B", f"{PACKAGE}.rules.ZeroR", FlagUse.READ, holds="classifier", is_repeatable=True),
    *COMMON,
    Flag("-R", "AVG"),
    Flag("-do-not-print", ours=FlagUse.READ),
    routine=Routine.AVERAGE,
    seed_flag="-S",
    steps=_vote,
    check_graph=refuse_graph,
    instead="`{j48,nb} \\| vote`",
)
INPUT_MAPPED_CLASSIFIER = _holder(
    "misc.InputMappedClassifier",
    "",
    Flag("-I", ours=FlagUse.READ),
    Flag("-M", ours=FlagUse.READ),
    Flag("-trim", ours=FlagUse.READ),
    Flag("-L", "", FlagUse.READ),
    _base("rules.ZeroR"),
    *COMMON,
    routine=Routine.MATCH_BY_NAME,
    parts=lambda scheme: [scheme["-W"]],
    fits_a_recipe=lambda scheme: not scheme["-L"],
    instead="Every model matches new data by name",
)

CLASSES = (
    FILTERED_CLASSIFIER,
    _ATTRIBUTE_SELECTED_CLASSIFIER,
    COST_SENSITIVE_CLASSIFIER,
    VOTE,
    INPUT_MAPPED_CLASSIFIER,
)
