"""A table as people have them: an id, a date, nominals, a few numbers, a quoted remark, and gaps.

Our commands read it as ARFF unless the job says otherwise, and polars does the same to its CSV.
"""

import json

import numpy as np
import pandas
import polars as pl
import scipy.sparse
from bench import finished
from common_inputs import SEED, repeat_rows
from measure import OURS, PYTHON, Command, script
from numpy.testing import assert_equal
from polars.testing import assert_frame_equal
from registry import input_file, job

import arfftools

ROWS = 500_000
SHEET_ROWS = 50_000
LONG_REPEATS = 10
ROUNDS = 3
STREAMING_MEGABYTES = 200
GAP_SHARE = 0.05
TABLE_PEER = script("table_peer.py")

LABELS = {
    "region": ["north", "south", "east", "west", "central"],
    "clinic": [f"clinic{number}" for number in range(1, 41)],
    "sex": ["female", "male"],
    "smoker": ["never", "former", "current"],
    "plan": ["basic", "plus", "family plan", "none"],
}
WORDS = (
    "patient reports mild severe pain cough fever since last week follow up needed called back "
    "no change better worse after dose rest advised referred sleep diet walk checked again"
)

# Each command's line, with {} for the file.
STREAMING = {
    "convert": "convert {}",
    "impute": "impute {}",
    "derive": "derive {} 'bmi=weight/(height/100)^2'",
    "join": "join {} visits-clinics.csv --on clinic",
    "rows --if": "rows {} --if \"age > 40 and region != 'north'\"",
}


def visits(rows):
    random = np.random.default_rng(SEED)
    words = random.choice(WORDS.split(), size=(rows, 4)).tolist()
    with_gaps = {
        **{name: random.choice(labels, size=rows) for name, labels in LABELS.items()},
        "age": random.integers(18, 95, size=rows),
        "height": random.normal(170, 10, size=rows).round(1),
        "weight": random.normal(75, 12, size=rows).round(1),
        "cost": random.lognormal(4, 1, size=rows).round(2),
        "remark": ["{} {}, {} {}".format(*four) for four in words],
    }
    table = pl.DataFrame(
        {
            "id": [f"V{number:07}" for number in random.permutation(rows).tolist()],
            "day": np.datetime64("2015-01-01") + random.integers(3650, size=rows),
            **with_gaps,
        }
    )
    risk = table["age"].to_numpy() + 20 * (table["smoker"] == "current").to_numpy()
    outcome = np.where(risk + random.normal(0, 15, size=rows) > 65, "admitted", "home")
    gaps = (
        pl.when(pl.Series(random.random(rows) >= GAP_SHARE)).then(pl.col(name))
        for name in with_gaps
    )
    return table.with_columns(*gaps, outcome=pl.Series(outcome))


@input_file("visits.csv")
def _(path, share):
    visits(round(share * ROWS)).write_csv(path)


@input_file("visits.arff")
def _(path, share):
    arfftools.write(arfftools.read_csv(path.parent / "visits.csv", string="remark"), path)


@input_file("visits.parquet")
def _(path, share):
    visits(round(share * ROWS)).write_parquet(path)


@input_file("visits.xlsx")
def _(path, share):
    visits(round(share * ROWS)).head(round(share * SHEET_ROWS)).write_excel(path)


@input_file("visits-plain.csv")
def _(path, share):
    visits(round(share * ROWS)).drop("id", "day", "remark").write_csv(path)


@input_file("visits-plain.arff")
def _(path, share):
    arfftools.write(arfftools.read(path.parent / "visits-plain.csv"), path)


@input_file("visits-clinics.csv")
def _(path, share):
    clinics = LABELS["clinic"]
    pl.DataFrame({"clinic": clinics, "beds": range(10, 10 + len(clinics))}).write_csv(path)


@input_file("long-visits.arff")
def _(path, share):
    repeat_rows(path.parent / "visits.arff", LONG_REPEATS, path)


@input_file("visits-words.npz")
def _(path, share):
    counts = scipy.sparse.random_array((2225, 29_000), density=0.007 * share, rng=SEED)
    scipy.sparse.save_npz(path, counts.tocsr())


def _table(path):
    """Read any of our outputs as polars reads the same rows from CSV."""
    if path.suffix != ".csv":
        as_csv = path.with_suffix(f"{path.suffix}.csv")
        arfftools.write(arfftools.read(path), as_csv)
        path = as_csv
    return pl.read_csv(path, infer_schema_length=1000)


def _assert_same_rows(bench, ours, theirs, is_ordered=True):
    tables = _table(bench.folder / ours), _table(bench.folder / theirs)
    assert_frame_equal(
        *tables, check_row_order=is_ordered, check_column_order=False, check_dtypes=False
    )


def _beside_polars(bench, title, our_line, peer_line):
    ours, polars = bench.race(
        Command(f"{OURS} {our_line}", ROUNDS), Command(f"{TABLE_PEER} {peer_line}", ROUNDS)
    )
    bench.speed(title, ours, "polars", polars, at_least=1)
    return ours, polars


def _title(command):
    return f"`{command}`, 500,000 visits"


@job
def real_filters(bench):
    lines = STREAMING | {"rows --distinct": "rows {} --distinct", "shuffle": "shuffle {}"}
    for command, line in lines.items():
        name = command.replace(" --", "_")
        our_line = f"{line.format('visits.arff')} -o {name}.arff"
        _beside_polars(bench, _title(command), our_line, f"{name} visits.csv {name}.csv")
        _assert_same_rows(bench, f"{name}.arff", f"{name}.csv", is_ordered=command != "shuffle")


@job
def real_split(bench):
    line = "split visits.arff --time none --train-out train.part.arff --test-out test.part.arff"
    _beside_polars(bench, _title("split"), line, "split visits.csv train.csv test.csv")
    ours = [_table(bench.folder / name) for name in ("train.part.arff", "test.part.arff")]
    theirs = [_table(bench.folder / name) for name in ("train.csv", "test.csv")]
    assert_equal(list(map(len, ours)), list(map(len, theirs)))
    assert_frame_equal(pl.concat(ours), pl.concat(theirs), check_row_order=False)


@job
def real_summaries(bench):
    ours, polars = _beside_polars(
        bench, _title("info"), "info visits.arff --json", "info visits.csv"
    )
    gaps = {column["name"]: column["missing"] for column in json.loads(ours.output)["attributes"]}
    assert_equal(gaps, json.loads(polars.output))
    ours, polars = _beside_polars(bench, _title("check"), "check visits.arff", "check visits.csv")
    assert finished(ours, polars)  # each fails on a cell that does not fit its column


@job
def real_memory(bench):
    for command, line in (STREAMING | {"check": "check {}"}).items():
        (ours,) = bench.race(Command(f"{OURS} {line.format('long-visits.arff')} > /dev/null"))
        bench.memory(f"`{command}`", "5,000,000 visits", ours, STREAMING_MEGABYTES)


@job
def real_formats(bench):
    for title, source, peer_source, ours, theirs in [
        ("CSV to ARFF", "visits.csv", "visits.csv", "a.arff", "a.csv"),
        ("ARFF to CSV", "visits.arff", "visits.csv", "b.csv", "b-peer.csv"),
        ("ARFF to Parquet", "visits.arff", "visits.csv", "c.parquet", "c-peer.parquet"),
        ("Parquet to ARFF", "visits.parquet", "visits.parquet", "d.arff", "d.csv"),
    ]:
        our_line = f"convert {source} -o {ours}"
        peer_line = f"convert {peer_source} {theirs}"
        _beside_polars(bench, f"{title}, 500,000 visits", our_line, peer_line)
        _assert_same_rows(bench, ours, theirs)


@job
def plain_table(bench):
    title = "CSV to ARFF, those without id, date and remark"
    our_line = "convert visits-plain.csv -o copy.arff"
    _beside_polars(bench, title, our_line, "convert visits-plain.csv copy.csv")
    _assert_same_rows(bench, "copy.arff", "copy.csv")
    our_line = "onehot visits-plain.arff -o marks.arff"
    _beside_polars(bench, "`onehot`, the same", our_line, "onehot visits-plain.csv marks.csv")
    _assert_same_rows(bench, "marks.arff", "marks.csv")


@job
def real_workbook(bench):
    ours, calamine = bench.race(
        Command(f"{OURS} convert visits.xlsx -o ours.arff", ROUNDS),
        Command(f"{TABLE_PEER} sheet_to_csv visits.xlsx peer.csv", ROUNDS),
    )
    title = ".xlsx to ARFF, 50,000 visits"
    bench.speed(title, ours, "calamine alone, to CSV", calamine, at_least=0.7)
    _assert_same_rows(bench, "ours.arff", "peer.csv")


@job
def real_frames(bench):
    """Writing is timed inside the process, which must first get a frame."""
    ours, theirs, our_writing, their_writing = bench.race(
        Command(f"{PYTHON} -c 'import arfftools; arfftools.read(\"visits.arff\").to_pandas()'", 3),
        Command(f"{PYTHON} -c 'import pandas; pandas.read_csv(\"visits.csv\")'", 3),
        Command(f"{TABLE_PEER} write_frame visits.parquet ours.arff", ROUNDS, is_inner=True),
        Command(f"{TABLE_PEER} write_frame visits.parquet peer.csv", ROUNDS, is_inner=True),
    )
    bench.speed(_title("read().to_pandas()"), ours, "pandas' `read_csv`", theirs, at_least=1)
    title = "`from_pandas` and `write`, the same"
    bench.speed(title, our_writing, "pandas' `to_csv`", their_writing, at_least=2)
    _assert_same_rows(bench, "ours.arff", "peer.csv")
    frame = arfftools.read(bench.folder / "visits.arff").to_pandas()
    peer_frame = pandas.read_csv(bench.folder / "visits.csv", parse_dates=["day"])
    pandas.testing.assert_frame_equal(frame.astype(peer_frame.dtypes), peer_frame)


@job
def sparse_frame(bench):
    ours, theirs = bench.race(
        Command(f"{TABLE_PEER} our_dense_frame visits-words.npz", ROUNDS),
        Command(f"{TABLE_PEER} dense_frame visits-words.npz", ROUNDS),
    )
    title = "`to_pandas()`, 2,225 × 29,000 sparse values"
    bench.speed(title, ours, "SciPy's `toarray` and pandas", theirs)
    assert_equal(ours.output, theirs.output)


@job
def many_groups(bench):
    line = "split visits.arff --group id --time none --folds 5 --test-out fold.arff"
    ours, peer = bench.race(
        Command(f"{OURS} {line}", ROUNDS),
        Command(f"{TABLE_PEER} group_fold visits.csv fold.csv", ROUNDS),
    )
    title = "`split --group`, 500,000 groups"
    bench.speed(title, ours, "polars and scikit-learn's GroupKFold", peer)
    if finished(ours, peer):
        our_fold, their_fold = (_table(bench.folder / name) for name in ("fold.arff", "fold.csv"))
        # The folds are drawn apart. Ours are stratified, so each class may add one group.
        assert abs(len(our_fold) - len(their_fold)) <= our_fold["outcome"].n_unique()
        assert our_fold["id"].is_unique().all()
