"""Data sets made for tests, and comparisons of them."""

from dataclasses import replace

import numpy as np

from arfftools import Attribute, Dataset, Schema


def plain_rows(data):
    return [
        [plain_rows(cell) if isinstance(cell, Dataset) else cell for cell in row]
        for row in data.to_rows()
    ]


def assert_same(ours, theirs):
    assert ours.schema.attributes == theirs.schema.attributes
    assert plain_rows(ours) == plain_rows(theirs)
    assert ours.weights.tolist() == theirs.weights.tolist()


def assert_close(ours, theirs, tolerance=1e-9):
    assert ours.schema.attributes == theirs.schema.attributes
    expected = theirs.to_dense().values
    np.testing.assert_allclose(ours.to_dense().values, expected, rtol=tolerance, atol=tolerance)


def blobs(rows, columns, seed=0, density=1.0):
    """Numeric columns of falling spread, and a class that depends on them."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)) * np.linspace(3, 1, columns)
    values *= random.random(values.shape) < density
    classes = np.where(values[:, :3].sum(axis=1) + random.normal(size=rows) > 0, "a", "b")
    return Dataset.from_arrays(values, classes)


def awkward(seed, weighted=None):
    """A seeded mix of many and unused labels, gaps, weights, ties, constants and few rows."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([5, 8, 14, 30, 80, 200, 500]))
    classes = int(random.choice([2, 2, 3, 5]))
    target = random.integers(classes, size=rows)
    attributes, columns = [], []
    for index in range(random.integers(1, 8)):
        kind = random.choice(
            ["smooth", "tied", "nominal", "nominal", "constant"], p=[0.3, 0.25, 0.2, 0.2, 0.05]
        )
        signal = target * random.choice([0, 0.7, 2]) + random.normal(size=rows)
        if kind == "nominal":
            used = int(random.choice([1, 2, 2, 3, 5, 30]))
            labels = used + int(random.choice([0, 0, 2]))
            attributes.append(Attribute.nominal(f"a{index}", (f"v{n}" for n in range(labels))))
            column = np.floor(signal * max(1, used // 5)) % used
        else:
            attributes.append(Attribute(f"a{index}"))
            smooth = np.round(signal * 10.0 ** random.integers(-2, 4), 5)
            column = {"smooth": smooth, "tied": np.rint(signal), "constant": np.full(rows, 2.5)}[
                kind
            ]
        gaps = random.random(rows) < random.choice(
            [0, 0, 0.1, 0.4, 1], p=[0.3, 0.3, 0.2, 0.17, 0.03]
        )
        columns.append(np.where(gaps, np.nan, column + 0.0))
    labels = (f"c{n}" for n in range(classes + int(random.choice([0, 0, 1]))))
    unknown = (random.random(rows) < random.choice([0, 0, 0.1])) & (np.arange(rows) > 1)
    schema = Schema("awkward", (*attributes, Attribute.nominal("class", labels)))
    is_weighted = random.random() < 0.35 if weighted is None else weighted
    weights = random.choice([0.25, 0.5, 1, 1.5, 3], size=rows) if is_weighted else np.ones(rows)
    return Dataset(schema, np.column_stack([*columns, np.where(unknown, np.nan, target)]), weights)


def with_amounts(data, seed):
    """The same predictors, and a continuous class that follows the old one."""
    values = data.values.copy()
    values[:, -1] = np.round(values[:, -1] + np.random.default_rng(seed).normal(size=len(data)), 4)
    schema = data.schema.with_attributes({data.schema.class_index: Attribute("amount")})
    return replace(data, schema=schema, values=values)


def rare_labels(seed):
    """A few training rows in which some labels are rare or absent, and test rows with them all."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([4, 6, 10, 20, 40]))
    counts = random.choice([0, 2, 3, 4, 5], size=random.integers(1, 4))
    attributes = [
        Attribute.nominal(f"a{n}", "abcde"[:count]) if count else Attribute(f"a{n}")
        for n, count in enumerate(counts)
    ]
    schema = Schema("rare", (*attributes, Attribute("y")))
    train = np.column_stack(
        [
            random.choice(count, rows, p=random.dirichlet(np.ones(count)))
            if count
            else random.normal(size=rows).round(2)
            for count in counts
        ]
    )
    amounts = train @ random.integers(3, size=len(counts)) + random.normal(size=rows).round(
        seed % 3
    )
    train = np.where(random.random(train.shape) < 0.15 * (seed % 5 == 0), np.nan, train)
    weights = random.choice([0.5, 1, 3], rows) if seed % 7 == 0 else np.ones(rows)
    test = random.integers([*np.maximum(counts, 2), 1], size=(20, len(counts) + 1)).astype(float)
    train = Dataset(schema, np.column_stack([train, amounts]), weights)
    return train, Dataset(schema, test, np.ones(len(test)))


def mostly_zeros(seed):
    """Whole numbers on both sides of zero, and nominals, with gaps and weights for some seeds."""
    random = np.random.default_rng(seed)
    rows, width = int(random.choice([40, 300])), 12
    classes = random.integers(3, size=rows)
    values = np.rint(random.normal(size=(rows, width)) * 2 + classes[:, None] - 1)
    values *= random.random(values.shape) < random.choice([0.05, 0.3, 0.9], size=width)
    values[:, ::4] %= 3
    values[random.random(values.shape) < random.choice([0, 0.005, 0.1])] = np.nan
    attributes = [
        Attribute(f"a{i}") if i % 4 else Attribute.nominal(f"a{i}", "xyz") for i in range(width)
    ]
    schema = Schema("zeros", (*attributes, Attribute.nominal("class", "abc")))
    weights = random.choice([0.25, 1, 3], size=rows) if seed % 3 == 0 else np.ones(rows)
    return Dataset(schema, np.column_stack([values + 0.0, classes]), weights)


def patients(seed, count=60, visits=6):
    """Each patient's rows are alike, and have a label that was drawn at random."""
    random = np.random.default_rng(seed)
    people = np.column_stack([np.arange(count), random.normal(size=(count, 4))])
    values = np.repeat(np.column_stack([people, random.integers(2, size=count)]), visits, axis=0)
    values[:, 1:-1] += random.normal(scale=0.05, size=(len(values), 4))
    columns = [*map(Attribute, ["patient", *"abcd"]), Attribute.nominal("sick", ["no", "yes"])]
    return Dataset(Schema("visits", columns), values, np.ones(len(values)))


def dated_rows(seed, rows=600):
    """The label comes in spells of 20 days, and follows nothing else."""
    random, days = np.random.default_rng(seed), np.arange(rows)
    labels = random.integers(2, size=rows // 20)[days // 20]
    values = np.column_stack([days * 86_400_000.0, random.normal(size=rows), labels])
    day = Attribute("day", "date", date_format="yyyy-MM-dd")
    schema = Schema("days", [day, Attribute("x"), Attribute.nominal("y", "ab")])
    return Dataset(schema, values[random.permutation(rows)], np.ones(rows))
