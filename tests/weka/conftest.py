import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.places import NOTES, WALKS

import arfftools
from arfftools import Attribute, Dataset, Schema

TABLES = {
    "table.csv": "name,n,when,note,ok\n'a b',1e3,2020,NA,yes\n\"c,d\",?,2021, x ,no\ne,7,2022,3,\n",
    "bare.csv": "p,1,7\nq,2,?\nr,3,?\np,4,?\n",
    "rows.libsvm": "1 1:0.5 3:2\n-1 2:1\n0 4:7\n",
    "zero.csv": "a,c\n" + "-0.0,x\n1,y\n" * 3,
    "late.csv": "a,b\n" + "1,2\n" * 4 + "x,3\n",
    "ends.arff": "@relation e\n@attribute c {p,q}\n@attribute a real {2}\n@attribute b real\n"
    "@data\n{1 1,2 7}\n{0 q,1 2}\n{0 q,1 3,2 9}\n",
    "thirds.arff": "@relation t\n@attribute a real\n@attribute c {p,q}\n@data\n0.3,p\n0.3,q\n",
    "odd.arff": "@relation 'o d'\n@attribute a real\n@attribute d date\n@data\n"
    "1e-6,2020-01-02T03:04:05\n-1e-9,?\n2.5e-6,?\n1e22,?\n0.1234565,?,{0.3333333}\n",
}


def _mixed(seed, rows, gaps=0.0, amounts=False):
    random = np.random.default_rng(seed)
    classes = random.integers(3, size=rows)
    columns = [
        np.round(classes + random.normal(size=rows), 7),
        random.choice([0, 0, 1, 2, 5], size=rows) * (classes + 1),
        random.integers(3, size=rows),
        (classes + random.integers(2, size=rows) > 1).astype(int),
        np.full(rows, 3),
    ]
    values = np.where(random.random((rows, 5)) < gaps, np.nan, np.column_stack(columns))
    target = Attribute("c") if amounts else Attribute.nominal("c", ["one", "t wo", "three"])
    nominals = Attribute.nominal("n", ["x", "y z", "q"]), Attribute.nominal("t", ["no", "yes"])
    schema = Schema("mixed", (Attribute("a"), Attribute("b"), *nominals, Attribute("k"), target))
    return Dataset(schema, np.column_stack([values, classes]), np.ones(rows))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Small files with gaps, weights, a numeric class, sparse rows, strings and dates."""
    folder = tmp_path_factory.mktemp("lines")
    new = _mixed(3, 12, 0.1)
    new.values[::5, -1] = np.nan
    data = {
        "full": _mixed(0, 60),
        "gaps": _mixed(1, 50, 0.1),
        "weights": replace(_mixed(2, 40, 0.1), weights=np.tile([1, 0.5, 2, 1.25], 10)),
        "new": new,
        "amounts": _mixed(4, 40, 0.1, amounts=True),
        "sparse": _mixed(5, 30).to_sparse(),
        "tied": _mixed(10, 40, 0.1),
    }
    data["counts"] = arfftools.Remove("a,n,t").fit_transform(data["sparse"])
    for name, rows in data.items():
        arfftools.write(rows, folder / f"{name}.arff")
    for name, text in TABLES.items():
        (folder / name).write_text(text)
    for path in (NOTES, WALKS):
        shutil.copy(path, folder)
    for name in ("good/1.txt", "good/2.txt", "bad/1.txt"):
        (folder / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "texts" / name).write_text(f"It's {name},\r\n100%\n")
    return folder
