"""KEEL, MEKA, C4.5, folders of text, and the table of formats."""

import pytest
from support import weka as real
from support.places import IONOSPHERE

import arfftools
from arfftools import DataError, DataWarning, OptionError
from arfftools.data.matching.alignment import align
from arfftools.formats.io import read_new_rows
from arfftools.formats.table import FORMATS


def roles(data):
    return [data.schema.role(column) for column in range(len(data.schema.names))]


KEEL = """@relation r
@attribute Kind{a, b}
@attribute n integer[1,9]
@attribute x real [0.5, 7]
@attribute unused real[0, 1]
@inputs n, x
@output Kind
@data
a, <null>, <null>,0
b,2,?,<null>"""


def test_keel_names_its_class(saved):
    data = arfftools.read(saved(KEEL, "t.dat"))
    assert data.to_rows() == [["a", None, None, 0], ["b", 2, None, None]]
    assert roles(data) == ["class", "predictor", "predictor", "id"]
    with pytest.raises(DataError, match="line 7: @outputs names 'Sort'"):
        arfftools.read(saved(KEEL.replace("@output Kind", "@outputs Sort"), "t.dat"))
    with pytest.raises(DataError, match="--from keel"):
        arfftools.read(saved("@relation r\n@attribute x real\n@inputs x\n@data\n"))
    assert len(arfftools.read(saved(IONOSPHERE.read_bytes(), "plain.dat"))) == 351


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        ("songs: -C 2", "label class predictor predictor"),
        ("songs: -split-number 9 -C -2", "predictor predictor label class"),
        ("songs: -C 2-weka.filters.AllFilter", "label class predictor predictor"),
        ("songs-weka.filters.Some: -C 2", "predictor predictor predictor class"),
        ("songs -C 2", "predictor predictor predictor class"),
    ],
)
def test_mekas_other_labels_are_no_predictors(saved, relation, expected):
    attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
    data = arfftools.read(saved(f"@relation '{relation}'\n{attributes}@data\n0,1,0,1\n"))
    assert roles(data) == roles(arfftools.read(saved(data))) == expected.split()


def test_mekas_labels_are_followed_when_columns_move(saved):
    text = "@relation 'r: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute c {x}\n@data\n"
    assert roles(arfftools.read(saved(text), class_attribute="a")) == [
        "class",
        "label",
        "predictor",
    ]
    fewer = arfftools.Remove("a").fit_transform(arfftools.read(saved(text)))
    assert roles(arfftools.read(saved(fewer))) == ["class", "predictor"]


NAMES = """| a comment: with a colon
>50K, <=50K.

age: continuous.
job: clerk\\, senior, cook,
     NA.   | over two lines
serial: ignore.
town: discrete 20.
"""


def test_c45_is_read_by_either_name(saved):
    names = saved(NAMES, "pay.names")
    rows = saved("39, clerk\\, senior, 007, Ely, <=50K.\n\n?,NA,8,York,>50K | odd\n", "pay.data")
    expected = [[39, "clerk, senior", "007", "Ely", "<=50K"], [None, "NA", "8", "York", ">50K"]]
    for source in (names, rows, names.with_suffix("")):
        data = arfftools.read(source, format="c45")
        assert data.to_rows() == expected
    assert roles(data) == ["predictor", "predictor", "id", "predictor", "class"]
    assert data.schema.class_attribute.labels == (">50K", "<=50K")
    test = saved("|1x3 Cross validator\n20, cook, 9, Ely, >50K.\n", "pay.test")
    assert arfftools.read(test, format="c45").to_rows() == [[20, "cook", "9", "Ely", ">50K"]]


def test_c45_is_read_as_weka_reads_it(weka, saved):
    names = saved("play, stay.\n\nsky: clear, rain.\nwarmth: continuous.\n", "golf.names")
    saved("rain,29,stay\nclear,?,play.\n", "golf.data")
    loader = weka.make("core.converters.C45Loader")
    loader.setSource(weka.java("java.io.File")(str(names)))
    assert arfftools.read(names).to_rows() == real.rows(loader.getDataSet())


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,judge,1,Ely,>50K", "'judge' is not declared"), ("old,cook,1,Ely,>50K", "not a number")],
)
def test_a_bad_c45_row_has_its_file_and_line(saved, row, cause):
    saved(f"1,cook,1,Ely,>50K\n{row}\n", "pay.data")
    with pytest.raises(DataError, match=f"pay.data: line 2: .*{cause}"):
        arfftools.read(saved(NAMES, "pay.names"))


def test_a_names_file_of_prose_points_to_csv(saved):
    saved("5.1,3.5,setosa\n", "iris.data")
    with pytest.raises(DataError, match="--from csv --no-header"):
        arfftools.read(saved("1. Title: Iris Plants\n2. Sources:\n", "iris.names"))


def test_a_folder_has_a_class_for_each_subfolder(tmp_path):
    texts = {
        "spam/b": "\ufeffwin\r\nnow",
        "ham/old/a.txt": "héllo",
        "ham/.DS_Store": "",
        "README": "",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    with pytest.warns(DataWarning, match="left out: 1 file, such as 'README'"):
        data = arfftools.read(tmp_path)
    assert data.schema.names == ("file", "text", "class")
    assert roles(data) == ["id", "predictor", "class"]
    assert data.to_rows() == [["ham/old/a.txt", "héllo", "ham"], ["spam/b", "win\nnow", "spam"]]
    assert arfftools.read(tmp_path / "spam").to_rows() == [["b", "win\nnow", None]]
    (tmp_path / "spam/b").write_bytes("win\nné".encode("cp1252"))
    with pytest.raises(DataError, match=r"spam.b: line 2: .*--encoding"):
        arfftools.read(tmp_path)
    assert arfftools.read(tmp_path, encoding="cp1252").column("text")[1] == "win\nné"


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.extensions])
def test_a_formats_name_never_gets_the_text_of_another(tmp_path, name):
    data, path = arfftools.read(IONOSPHERE), tmp_path / f"t{FORMATS[name].extensions[0].upper()}"
    if FORMATS[name].writer is None:
        with pytest.raises(OptionError, match="not written"):
            arfftools.write(data, path)
        assert not path.exists()
        return
    arfftools.write(data, path)
    assert (b"@data" in path.read_bytes()[:5000]) == (name in ("arff", "keel"))
    assert (
        align(read_new_rows(path, data.schema).collect(), data.schema).to_rows() == data.to_rows()
    )


def test_an_option_of_another_format_is_refused(cli):
    assert "--sheet does not apply" in cli.fails("convert", IONOSPHERE, "--sheet", "1", status=2)


def test_check_takes_any_format(saved):
    (warning,) = arfftools.check(saved("c,x\na,1\nb,2\nTotal,3\n", "t.csv"))
    (error,) = arfftools.check(saved("c,x\na,1\nb,lost\nd,3\n", "t.csv"))
    assert (warning.is_warning, "totals" in warning.cause) == (True, True)
    assert (error.is_warning, error.line) == (False, 3)
