"""From a scheme to the text of the steps that it becomes."""

import shlex

from arfftools.data.core.schema import Schema
from arfftools.schemes.scheme import Scheme, Use
from arfftools.support.errors import warn


def flag_words(scheme: Scheme) -> str:
    """The row's step, with our option for each of Weka's that needs one."""
    words = [scheme.row.step]
    for flag in scheme.row.flags:
        value = scheme[flag.name]
        if flag.holds and flag.ours is not Use.READ:
            words += steps_of(value, None)
        elif flag.values:
            words.append(flag.values[value])
        elif isinstance(flag.ours, str) and value != flag.default:
            words.append(flag.ours if value is True else f"{flag.ours} {shlex.quote(str(value))}")
    return " ".join(filter(None, words))


def steps_of(scheme: Scheme, schema: Schema | None) -> list[str]:
    """The steps of a class that holds no filter or classifier. A filter may need none."""
    if scheme.row.steps:
        return scheme.row.steps(scheme, schema)
    return list(filter(None, [flag_words(scheme)]))


def in_turn(scheme: Scheme) -> list[Scheme]:
    """The filters and the classifier that a scheme holds, in the order of a recipe."""
    if scheme.name == "MultiFilter":
        return [each for member in scheme["-F"] for each in in_turn(member)]
    if not scheme.row.fits_a_recipe(scheme):
        raise scheme.refusal("in a recipe")
    base = next((scheme[flag.name] for flag in scheme.row.flags if flag.is_base), None)
    if scheme.name == "NaiveBayes" and scheme["-D"]:
        return [_filter("supervised.attribute.Discretize"), scheme]
    if base is None:
        return [scheme]
    if scheme.row.step:  # a step that follows the classifier
        return [*in_turn(base), scheme]
    filters = []
    if scheme.name == "AttributeSelectedClassifier":
        filters = [selection_filter(scheme["-E"], scheme["-S"])]
    elif scheme.name == "FilteredClassifier":
        filters = in_turn(scheme["-F"])
        for member in (*filters, base):
            if member.row.seed and member.row.step and ".meta." not in member.row.name:
                warn(f"{member.name} keeps its own seed; FilteredClassifier would give it another")
            if member.row.drops_test_rows(member):
                warn(f"every test row is scored; in Weka, {member.name} would drop some")
    return [*filters, *in_turn(base)]


def selection_filter(evaluator: Scheme, search: Scheme) -> Scheme:
    """The AttributeSelection filter with this evaluator and search."""
    return _filter("AttributeSelection").with_values({"-E": evaluator, "-S": search})


def _filter(name: str) -> Scheme:
    from arfftools.schemes.parsing import parse_scheme  # which needs the table, as that needs this

    return parse_scheme(name, "filter")
