"""New rows keep their values under a model's or another file's header."""

import pytest

import arfftools

ORDERS = "key,zip,x,y\nu,p,1,a\nv,q,2,b\nu,p,3,a\nw,r,4,b\n"


@pytest.mark.parametrize("new", ["new.csv", "new.arff"])
def test_like_a_model_keeps_ids_and_unused_columns(cli, saved, tmp_path, new):
    orders = saved(arfftools.read(saved(ORDERS, "orders.csv")), "orders.arff")
    model = tmp_path / "m.model"
    cli.ok("train", orders, "--id", "key", "--recipe", "remove --attributes zip | nb", "-o", model)
    rows = arfftools.read(saved(ORDERS + "x,s,2,a\n", "new.csv"))
    arfftools.write(rows, tmp_path / "new.arff")
    cli.ok("convert", tmp_path / new, "--like", model, "-o", tmp_path / "out.arff")
    assert arfftools.read(tmp_path / "out.arff").to_rows() == rows.to_rows()


def test_a_model_that_joins_on_an_id_takes_rows_that_do_not_mark_it(cli, saved, tmp_path):
    orders = saved(
        arfftools.read(saved("cust,x,y\n1,1,a\n2,2,b\n3,3,a\n4,4,b\n", "o.csv")), "o.arff"
    )
    customers = saved("cust,seg\n1,A\n2,B\n3,A\n4,B\n", "c.csv")
    recipe = f"join '{customers}' --on cust | nb"
    cli.ok("train", orders, "--id", "cust", "--recipe", recipe, "-o", tmp_path / "m.model")
    lines = cli.ok("predict", orders, "--model", tmp_path / "m.model").stdout.splitlines()
    assert [line.split(",")[3] for line in lines] == ["predicted", "a", "b", "a", "b"]
