"""The peers for a table with ids, dates and texts: mostly polars, from CSV to CSV.

    python benchmarks/table_peer.py JOB SOURCE [TARGET...]

Each job imports only what it needs.
"""

import json
import sys
import time

CLASS = "outcome"
NOMINALS = ["region", "clinic", "sex", "smoker", "plan"]
NUMBERS = ["age", "height", "weight", "cost"]


def load(source):
    """Read dates as dates, as we do. Naming the column is faster than `try_parse_dates`."""
    import polars as pl

    if source.endswith(".parquet"):
        return pl.read_parquet(source)
    return pl.read_csv(source, schema_overrides={} if "plain" in source else {"day": pl.Date})


def convert(source, target):
    table = load(source)
    (table.write_parquet if target.endswith(".parquet") else table.write_csv)(target)


def impute(source, target):
    import polars as pl

    numbers = pl.col(NUMBERS)
    labels = pl.col(NOMINALS)
    means = numbers.fill_null(numbers.mean())
    modes = labels.fill_null(labels.drop_nulls().mode().first())
    load(source).with_columns(means, modes).write_csv(target)


def derive(source, target):
    import polars as pl

    bmi = pl.col("weight") / (pl.col("height") / 100) ** 2
    load(source).with_columns(bmi=bmi).write_csv(target)


def join(source, target):
    import polars as pl

    clinics = pl.read_csv("visits-clinics.csv")
    load(source).join(clinics, on="clinic", how="left", maintain_order="left").write_csv(target)


def rows_if(source, target):
    import polars as pl

    load(source).filter(pl.col("age") > 40, pl.col("region") != "north").write_csv(target)


def rows_distinct(source, target):
    load(source).unique(keep="first", maintain_order=True).write_csv(target)


def shuffle(source, target):
    load(source).sample(fraction=1, shuffle=True, seed=1).write_csv(target)


def split(source, train_target, test_target):
    table = load(source).sample(fraction=1, shuffle=True, seed=1)
    train_rows = round(0.67 * len(table))
    table[:train_rows].write_csv(train_target)
    table[train_rows:].write_csv(test_target)


def info(source):
    import polars as pl

    table = load(source)
    table.select(pl.all().n_unique())
    table.select(NUMBERS).describe(percentiles=None)
    for name in (*NOMINALS, CLASS):
        table[name].value_counts()
    print(json.dumps(table.null_count().row(0, named=True)))


def check(source):
    print(len(load(source)))


def onehot(source, target):
    """As in Weka: a gap stays one, and two labels need only one column."""
    import polars as pl

    table = load(source)
    marks = []
    for name in NOMINALS:
        labels = table[name].drop_nulls().unique(maintain_order=True)
        for label in labels[1:] if len(labels) == 2 else labels:
            marks.append((pl.col(name) == label).cast(pl.UInt8).alias(f"{name}={label}"))
    table.select(*marks, *NUMBERS, CLASS).write_csv(target)


def group_fold(source, target):
    from sklearn.model_selection import GroupKFold

    table = load(source)
    groups = table["id"].rank("dense").to_numpy()
    _, test_rows = next(GroupKFold(5, shuffle=True, random_state=1).split(groups, groups=groups))
    table[test_rows].write_csv(target)


def sheet_to_csv(source, target):
    import csv

    from python_calamine import CalamineWorkbook

    rows = CalamineWorkbook.from_path(source).get_sheet_by_index(0).to_python()
    with open(target, "w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_frame(source, target):
    """Print the seconds that it takes to write a frame: by pandas as CSV, or by us as ARFF."""
    import pandas

    frame = pandas.read_parquet(source)
    started = time.perf_counter()
    if target.endswith(".csv"):
        frame.to_csv(target, index=False)
    else:
        import arfftools

        arfftools.write(arfftools.Dataset.from_pandas(frame), target)
    print(time.perf_counter() - started)


def dense_frame(source):
    import pandas
    import scipy.sparse

    frame = pandas.DataFrame(scipy.sparse.load_npz(source).toarray(), copy=False)
    print(frame.shape, frame.iloc[-1].max())


def our_dense_frame(source):
    import scipy.sparse

    import arfftools

    frame = arfftools.Dataset.from_arrays(scipy.sparse.load_npz(source)).to_pandas()
    print(frame.shape, frame.iloc[-1].max())


if __name__ == "__main__":
    job, *paths = sys.argv[1:]
    globals()[job](*paths)
