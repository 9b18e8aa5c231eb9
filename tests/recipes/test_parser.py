import pytest

from arfftools import J48, PCA, IBk, OptionError, Pipeline, Relabel, Remove, Vectorize
from arfftools.recipes.braces import split_outside
from arfftools.recipes.candidates import as_pipelines


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("pca --dim=20|J48", "pca --dim 20 | j48"),
        (
            "arfftools rp --no-sqrt-dim --seed 42 --dim 3 | arfftools ibk",
            "rp --dim 3 --no-sqrt-dim | ibk:1",
        ),
        ("j48 --unpruned --confidence 0.25 --min-leaf 5", "j48 --min-leaf 5 --unpruned"),
        ("svm --cost 1.0", "svm --cost 1"),
        ("""relabel --map "a|b=c d" --map 'x\\=y=|'""", r"relabel --map 'a|b=c d' --map 'x\=y=|'"),
        ("rp --dim 2 --seed -5", "rp --dim 2 --seed -5"),
        ("remove --attributes '#1' | NaiveBayes", "remove --attributes '#1' | nb"),
    ],
)
def test_text_has_one_canonical_form(typed, canonical):
    assert str(Pipeline.parse(typed)) == str(Pipeline.parse(canonical)) == canonical


def test_objects_spell_their_options():
    steps = [Remove(["last", "a,b"]), Relabel({"a": "b"}), Vectorize(stop_words=["of"]), IBk(3)]
    removal, relabel, words, neighbours = Pipeline.parse(str(Pipeline(steps))).steps
    assert removal.attributes == "'last','a,b'"
    assert (relabel.mapping, words.stop_words, neighbours.k) == ({"a": "b"}, ["of"], 3)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("pac | j48", "named 'pac'; did you mean 'pca'"),
        ("pca --dims 3", "in the step pca: it has no option '--dims'; use --dim"),
        ("pca -o out.arff", "in the step pca: -o belongs to the command"),
        ("rp | j48", "in the step rp: it needs --dim"),
        ("rp --dim", "--dim needs a value"),
        ("rp --dim two", "--dim takes a whole number"),
        ("rp --dim 2 --dim 3", "give --dim once"),
        ("rp --dim 0", "in the step rp: --dim must be"),
        ("j48 --unpruned=no", "takes no value"),
        ("j48:3", "no number after a colon"),
        ("ibk:x", "takes a whole number"),
        ("j48 | pca", "must be the last step"),
        ("pca || j48", "empty step"),
        ("", "empty step"),
        ("remove --attributes 'a", "not closed"),
        ("pca; touch x", "named 'pca;'"),
    ],
)
def test_a_mistake_is_named(recipe, message):
    with pytest.raises(OptionError, match=message):
        Pipeline.parse(recipe)


@pytest.mark.parametrize("command", [["evaluate"], ["run"], ["train", "-o", "m"]])
def test_a_mistake_is_found_before_any_data_is_read(cli, command):
    assert "did you mean 'pca'" in cli.fails(*command, "absent.arff", "--recipe", "pac", status=2)


def test_pipelines_and_text_nest():
    assert str(Pipeline([Pipeline([PCA(2)]), "normalize | rp --dim 1", J48()])).count("|") == 3
    with pytest.raises(OptionError, match="expected recipe text"):
        Pipeline([J48])


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["evaluate", "--classifier", "nb"],
        ["study", "--dims", "1", "--repeats", "1", "--methods", "rp", "--classifier", "nb"],
    ],
)
def test_the_files_of_a_recipe_obey_encoding(cli, saved, command):
    def table(word):
        rows = "".join(
            f"été {word} {row} über {'ab'[row % 2]}x,{'ab'[row % 2]}\n" for row in range(30)
        )
        return f"text,class\n{rows}".encode("cp1252")

    saved(table("café"), "more.csv")
    saved("été\n".encode("cp1252"), "stop.txt")
    recipe = "append more.csv | vectorize --stop-words stop.txt"
    data = saved(table("thé"), "data.csv")
    done = cli.ok(*command, data, "--recipe", recipe, "--encoding", "cp1252")
    if command == ["run"]:
        assert "@attribute café" in done.stdout
        assert "@attribute été" not in done.stdout


def test_a_comma_inside_quotes_does_not_split_a_list_of_classifiers():
    assert split_outside("a 'b,c',d \"e,f\",g", ",") == ["a 'b,c'", 'd "e,f"', "g"]
    (pipeline,) = as_pipelines("remove --attributes '1,2'")
    assert pipeline.steps[0].attributes == "1,2"


def test_an_error_in_a_step_keeps_its_advice_apart():
    with pytest.raises(OptionError) as raised:
        Pipeline.parse("pca --nonsense 2")
    assert raised.value.cause == "in the step pca: it has no option '--nonsense'"
    assert raised.value.advice == "`arfftools pca --help` lists them"
