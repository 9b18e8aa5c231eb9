"""What programs read from us stays: the keys of our JSON, and the attributes of a fit."""

import json
import pickle
import tracemalloc

import numpy as np
import pytest
from support import output_names
from support.places import RECORDED

import arfftools


def test_the_full_confusion_matrix_costs_nothing_until_it_is_read():
    labels = arfftools.Attribute.nominal("class", map(str, range(5000)))
    schema = arfftools.Schema("many", (arfftools.Attribute("x", "numeric"), labels), 1)
    data = arfftools.Dataset.from_rows(schema, [[row % 2, str(row % 2)] for row in range(12)])
    arfftools.evaluate(data.take(np.arange(6)), "zeror")  # so that imports are not counted
    tracemalloc.start()
    result = pickle.loads(pickle.dumps(arfftools.evaluate(data, "zeror"))).results[0]
    repr(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000  # an eighth of the matrix
    assert (len(result.confusion), sum(map(sum, result.confusion[:2]))) == (5000, 4)


def recorded_names(section):
    """What any release had, by command line or by step."""
    found = {}
    for path in sorted(RECORDED.glob("output-names/*.json")):
        for case, names in json.loads(path.read_text())[section].items():
            found.setdefault(case, set()).update(names)
    return [pytest.param(case, names, id=case) for case, names in found.items()]


@pytest.mark.parametrize(("command", "keys"), recorded_names("keys"))
def test_json_keeps_its_keys(cli, command, keys):
    assert not keys - output_names.keys_of(cli.json(*output_names.words_of(command)))


@pytest.mark.parametrize(("name", "attributes"), recorded_names("attributes"))
def test_a_fit_sets_the_attributes_that_it_set(name, attributes):
    step = output_names.fitted(name)
    assert not {attribute for attribute in attributes if not hasattr(step, attribute)}
