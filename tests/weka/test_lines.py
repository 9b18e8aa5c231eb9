"""Each kind of line, on awkward data, here and in real Weka."""

import contextlib
import os
import re
from random import Random

import numpy as np
import pytest
from support.weka_judge import CLOSE, IDENTICAL, verdict
from support.weka_shell import here, run_line

import arfftools
from arfftools.weka.table.catalogue import CLASSES, classes_named
from arfftools.weka.table.scheme import UnsupportedError

SAVED = "-d saved.model > /dev/null &&"
BATCH = "-b -i gaps.arff -o out.arff -r new.arff -s out2.arff -c last && cat out.arff out2.arff"
CLASSIFIERS = f"""
J48 -C 0.1 -M 3 -t full.arff -x 3 -s 5 -k
J48 -U -t weights.arff -T new.arff -k -do-not-output-per-class-statistics
J48 -t full.arff -split-percentage 60 -v -i
J48 -t full.arff -split-percentage 60 -preserve-order -o -no-predictions
J48 -t gaps.arff -g
J48 -t zero.csv -g
J48 -t full.arff -x 2 -o -threshold-file out.csv -threshold-label three && cat out.csv
J48 -t full.arff -T new.arff -o -threshold-file out.arff && cat out.arff
J48 -t full.arff {SAVED} J48 -l saved.model -T new.arff
J48 -t sparse.arff {SAVED} J48 -l saved.model -T new.arff -p 1,3 -distribution
NaiveBayes -t weights.arff -x 2 -o
NaiveBayes -t gaps.arff -x 4 -classifications "CSV -p first-2 -distribution -decimals 5"
NaiveBayes -t gaps.arff -no-cv -classifications "PlainText -file out.txt -suppress" && cat out.txt
NaiveBayesMultinomial -t counts.arff
OneR -B 3 -t gaps.arff -c 3 -no-cv -o
J48 -output-debug-info -num-decimal-places 5 -B -S -O -J -A -t full.arff -x 2
RandomForest -I 5 -K 2 -S 3 -depth 4 -P 80 -num-slots 8 -t weights.arff -x 2
FilteredClassifier -t amounts.arff -x 2 -F Normalize -W RandomForest -- -I 3
NaiveBayes -K -t full.arff -x 2
NaiveBayes -D -t full.arff -T new.arff
IBk -K 5 -X -I -A "LinearNNSearch -A ManhattanDistance" -t full.arff -T new.arff
LinearRegression -S 2 -C -R 0.1 -additional-stats -t amounts.arff -no-cv
ZeroR -t walks.arff -T walks.arff -p 1-5
ZeroR -t amounts.arff -x 3
IBk -K 3 -t amounts.arff -split-percentage 80 -p 3
IB1 -t full.arff
LinearRegression -t amounts.arff -x 4 -classifications "CSV -use-tab"
FilteredClassifier -t full.arff -x 2
FilteredClassifier -t full.arff -g
FilteredClassifier -t full.arff -x 3 -F "MultiFilter -F \\"Remove -R 2\\" -F Randomize -F Normalize"
FilteredClassifier -t sparse.arff -x 3 -o -F "RandomProjection -N 3" -W OneR
FilteredClassifier -t full.arff -T new.arff -k -F "RemoveWithValues -C 3 -L 1" -W J48 -- -M 4
FilteredClassifier -t full.arff {SAVED} FilteredClassifier -l saved.model -T new.arff
AttributeSelectedClassifier -t full.arff -x 2 -v
AttributeSelectedClassifier -t full.arff -x 2 -E GainRatioAttributeEval -S "Ranker -N 2"
CostSensitiveClassifier -M -cost-matrix "[0 5.5 1; 1 0 2; 3 1 0]" -W NaiveBayes -t gaps.arff -x 2
CostSensitiveClassifier -M -cost-matrix "[0 50; 1 0]" -W FilteredClassifier -c 4 -t full.arff \
  {SAVED} CostSensitiveClassifier -l saved.model -T new.arff -c 4
Vote -B "IBk -K 3" -B FilteredClassifier -t full.arff -T new.arff
Vote -B "Vote -B J48 -B NaiveBayes" -B ZeroR -t full.arff -x 2
Vote -B 'CostSensitiveClassifier -M -cost-matrix "[0 2; 5 0]" -W Vote' -B J48 -c 4 -t full.arff \
  {SAVED} Vote -l saved.model -T new.arff -c 4
InputMappedClassifier -W J48 -t full.arff -x 2
InputMappedClassifier -W J48 -t full.arff -c 4 -T amounts.arff
FilteredClassifier -F ClassBalancer -W ZeroR -t full.arff -x 4 -o
FilteredClassifier -F ClassBalancer -W IBk -t full.arff -x 2 -o -- -K 3
AttributeSelectedClassifier -t full.arff -c 3 -no-cv -E InfoGainAttributeEval -S Ranker
Vote -B "FilteredClassifier -F Randomize" -B ZeroR -t full.arff -no-cv -v
ZeroR -t amounts.arff -c 5 -x 2
InputMappedClassifier -t odd.arff -c 1 -T odd.arff -v -o
Run -no-load .J48 -t full.arff -no-cv
"""
FILTERS = f"""
AllFilter -i odd.arff
NonSparseToSparse -i odd.arff -decimal 3
SparseToNonSparse < sparse.arff
MultiFilter -F unsupervised.instance.Resample -F Standardize -S 4 -i full.arff
Remove -R "5, 2-1" -i walks.arff
Remove -V -R 4,1,last -i sparse.arff
Remove -R 1 -i table.csv
RemoveByName -E "[acn]" -c last -i gaps.arff
RemoveUseless -M 5 -i gaps.arff
Reorder -R last,2,1 -i weights.arff
Reorder -R last-3,1-2 -i gaps.arff
RenameAttribute -find "(a|n)" -replace x$1 -R 2 -V -i full.arff
ReplaceMissingValues -i walks.arff
Normalize -S 2 -T -1 -unset-class-temporarily -c last -i amounts.arff
Standardize {BATCH}
unsupervised.attribute.Discretize -Y -F -B 4 -R 2 -V -i sparse.arff
supervised.attribute.Discretize {BATCH}
unsupervised.attribute.NominalToBinary -A -R 4-last -i gaps.arff
supervised.attribute.NominalToBinary -c last -i gaps.arff
NumericToNominal -i amounts.arff -c last
NumericToBinary -R 2-5 -i sparse.arff
StringToNominal -R 2 -i walks.arff
NominalToString -C 3-last -i walks.arff
RandomProjection -M -P 50 -D gaussian -R 3 -c last -i gaps.arff
StringToWordVector -C -T -I -L -W 20 -c last -i notes.arff
StringToWordVector -W 9 -tokenizer "NGramTokenizer -max 2" -i notes.arff
Add -T NOM -L u,v -C 2 -i gaps.arff
AddID -i sparse.arff -c last
AddExpression -E "-a1^2 / (a2 + 1)" -c last -i gaps.arff
AddExpression -E "ifelse(a1 > 1 & A2 < 3, 1, 0)" -N z -i full.arff
MathExpression -E "log(A) * 2" -R 2 -i gaps.arff
AddCluster -W "EM -N 2" -I 2-3 -c last -i gaps.arff
supervised.attribute.AttributeSelection -i gaps.arff
AddClassification -W NaiveBayes -classification -distribution -error {BATCH}
AddClassification -classification -error -remove-old-class -c last -i amounts.arff
Randomize -S 3 {BATCH}
RemoveDuplicates -i late.csv
RemoveWithValues -C 1 -S 1.5 -V -M {BATCH}
SubsetByExpression -E "(ATT1 > 0) and (ATT3 is 'x')" -i gaps.arff
supervised.instance.Resample -no-replacement -Z 60 -c last -i weights.arff
unsupervised.instance.Resample -no-replacement -V -Z 30 -i gaps.arff
supervised.instance.Resample -B 0.5 -Z 150 -c last -i gaps.arff
RemovePercentage -P 33.3 {BATCH}
RemoveFolds -N 3 -F 2 -S 5 {BATCH}
StratifiedRemoveFolds -N 4 -V -c 3 -i gaps.arff
RemoveRange -R 2,5-last -V -i gaps.arff
SpreadSubsample -M 1.1 -X 17 -S 3 -c last -i gaps.arff
RemoveType -V -T nominal -i walks.arff
MergeInfrequentNominalValues -N 16 -R 3-last -c last -i gaps.arff
MultiFilter -F "ClassAssigner -C 3" -F supervised.attribute.Discretize -i full.arff
Remove -R 2 -i rows.libsvm
Center -i sparse.arff
RenameNominalValues -R n,t -N "X:z, no:nay" -I -i gaps.arff
MergeTwoValues -C 3 -F 2 -i sparse.arff
ReplaceMissingWithUserConstant -N unknown -R -1 -c last -i gaps.arff
StringToWordVector -M 2 -N 1 -P w_ -O -W 9 -tokenizer "WordTokenizer -delimiters ae" -i notes.arff
Remove -V -R 6,1-5 -i new.arff
NumericToNominal -R "" -i new.arff
MultiFilter -F "StringToWordVector -R last -V -W 5" -i notes.arff
MultiFilter -F supervised.attribute.AttributeSelection -F Normalize -i amounts.arff
MultiFilter -F "NumericToBinary -unset-class-temporarily" \
  -F unsupervised.attribute.NominalToBinary -c last -i amounts.arff
MathExpression -E 5 -i new.arff
SubsetByExpression -E "ismissing(ATT1) or ATT2 > 1" -i gaps.arff
AddClassification -W J48 -classification -b -i tied.arff -o out.arff -r gaps.arff -s out2.arff \
  -c last && cat out2.arff
MathExpression -E "ifelse(A > 1, 1, 0)" -i new.arff
ClassBalancer -c last -i weights.arff
"""
OTHERS = f"""
InfoGainAttributeEval -i gaps.arff -x 3 -n 2
GainRatioAttributeEval -s "Ranker -T 0" -i full.arff
InfoGainAttributeEval -s "Ranker -T 0.5 -N 4" -i full.arff
CorrelationAttributeEval -s "Ranker -N 3" -c 4 -i full.arff
ChiSquaredAttributeEval -s Ranker -i full.arff
attributeSelection.AttributeSelection CfsSubsetEval -s BestFirst -i amounts.arff
SimpleKMeans -N 3 -S 2 -t weights.arff -T new.arff
SimpleKMeans -t gaps.arff {SAVED} SimpleKMeans -l saved.model -T new.arff -p 1,3
EM -N 3 -t gaps.arff -c last
CSVLoader table.csv
CSVLoader table.csv -S 1 -N 2 -D 3 -format yyyy -L ok:no,yes
CSVLoader bare.csv -H
CSVLoader table.csv -M NA
TextDirectoryLoader -dir texts -F
LibSVMLoader rows.libsvm
ArffLoader odd.arff
ArffSaver -i odd.arff -decimal 2
CSVSaver -i gaps.arff -o out.csv && cat out.csv
CSVSaver -i gaps.arff -F ; -M NA -N
LibSVMSaver -i sparse.arff -c 3
CSVLoader table.csv -M "" -E ""
Instances odd.arff
CSVLoader table.csv -M note
Instances walks.arff
Instances append gaps.arff sparse.arff
Instances headers gaps.arff amounts.arff
Instances randomize 7 walks.arff
"""
SOLVED_OTHERWISE = """
SMO -t full.arff -T new.arff -v
SMO -M -N 1 -K "PolyKernel -E 2 -L" -t full.arff -T new.arff -p 0
SMO -K "RBFKernel -G 0.5" -t full.arff -x 2 -o
Logistic -R 1 -t full.arff -x 3
SMOTE -C 2 -K 3 -P 150 -c last -i full.arff
PrincipalComponents -A 2 -M 2 -c last -i gaps.arff
PrincipalComponents -A -1 -M 1 -i gaps.arff
attributeSelection.PrincipalComponents -i gaps.arff -c last -R 0.8
"""
REFUSALS = {
    "weka.classifiers.rules.PART -t full.arff": "PART is not supported; the nearest is J48 or OneR",
    "J48 -z Name -t full.arff": "J48 -z is not supported",
    "J48 -t walks.arff": "J48 on data with string attributes",
    "Logistic -num-decimal-places 5 -t full.arff": "which -o leaves out",
    "IBk -W 5 -t full.arff": "IBk -W 5 is not supported; only -W 0 is",
    "OneR -t weights.arff": "OneR on data with weights",
    "FilteredClassifier -W OneR -t weights.arff": "with OneR on weighted rows",
    "FilteredClassifier -F 'RemoveWithValues -L 1' -t full.arff": "drops test rows by their class",
    "Reorder -R 3-1,2 -i full.arff": "Reorder with an attribute listed twice",
    "Normalize -i walks.arff": "Normalize on data with date attributes",
    "AddExpression -E 'pow(a1, 2)' -i full.arff": "with 'pow' in -E",
    "AddExpression -E 'ifelse(a1 > 1, 1, 0)' -i gaps.arff": "with missing values",
    "AddExpression -E 'a1 / a2' -i gaps.arff": "with an infinite or undefined result",
    "CorrelationAttributeEval -i amounts.arff": "with a numeric class",
    "CSVLoader table.csv -E ,": "-E with only commas",
    "StringToWordVector -R last -i notes.arff": "leaves out every string attribute",
    "MultiFilter -F AddClassification -c last -i new.arff": "MultiFilter with AddClassification",
    "FilteredClassifier -F 'AddExpression -E a6*2' -t amounts.arff": "that reads the class",
    "FilteredClassifier -F NumericToNominal -t amounts.arff": "changes or removes the class",
    "MathExpression -E 1/(1/A) -i full.arff": "an infinite or undefined term",
    "SubsetByExpression -E 'ATT1 / ATT2 > 0' -i full.arff": "an infinite or undefined term",
    "SubsetByExpression -E 'ismissing(ATT1) or not (ATT2 > 1)' -i gaps.arff": "under `not`",
    "IBk -c 1 -t ends.arff": "zeros only at the ends of sparse rows",
    "EM -t ends.arff": "zeros only at the ends",
    "J48 -c 1 -t ends.arff": "J48 on data with attribute weights",
    "CorrelationAttributeEval -i thirds.arff": "a constant attribute and fractions",
    "J48 -L -t full.arff -g": "J48 -L with -g",
    "J48 -t full.arff -split-percentage 50 -no-cv": "-no-cv with -split-percentage",
    "Vote -B InputMappedClassifier -t new.arff": "without -M, within another class",
    "ArffSaver -i ends.arff": "with attribute weights",
    "-Duser.language=de J48 -t full.arff": "-Duser.language=de is not supported",
}


def in_full(line):
    """The shell line for Weka, which needs each class's full name."""

    def full(match):
        rows = classes_named(match[0])
        return rows[0].full_name if len(rows) == 1 else match[0]

    line = re.sub(r"(?<![\w.-])[a-zA-Z][\w.]+(?![\w.])", full, line)
    return re.sub(r"(^|&& )(?!cat)", r"\1$WEKA ", line)


@pytest.mark.parametrize(
    "line", (CLASSIFIERS + FILTERS + OTHERS).replace("\n\n", "\n").strip().split("\n")
)
def test_the_output_is_wekas(folder, line):
    assert verdict(in_full(line), folder) == IDENTICAL


@pytest.mark.parametrize("line", SOLVED_OTHERWISE.strip().splitlines())
def test_other_solvers_agree_in_layout_and_within_the_stated_bounds(folder, line):
    assert verdict(in_full(line), folder) in (IDENTICAL, CLOSE)


def test_every_class_that_runs_has_a_line():
    lines = in_full(CLASSIFIERS + FILTERS + OTHERS + SOLVED_OTHERWISE)
    commands = ("classifier", "filter", "evaluator", "clusterer", "loader", "saver", "program")
    assert [r.name for r in CLASSES if r.family in commands and r.full_name not in lines] == []


@pytest.mark.parametrize(("line", "words"), REFUSALS.items())
def test_what_would_differ_is_refused_by_name(folder, line, words):
    with pytest.raises(UnsupportedError, match=re.escape(words)):
        run_line(f"$WEKA {line}", folder, here)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("J48 -t full.arff -T amounts.arff", "InputMappedClassifier matches"),
        ("J48 -t amounts.arff", "cannot predict a numeric class"),
        ("J48 -t full.arff -x 3 -split-percentage 50", "-split-percentage with -x"),
        ("J48 -t full.arff -x 1", "^-x must be"),
        ("J48 -t full.arff -split-percentage 200", "^-split-percentage takes"),
        ("InfoGainAttributeEval -i full.arff -x 1", "^-x must be"),
        ("J48 -t walks.arff -c 2", "pick one with -c$"),
        ("RandomForest -P 1 -t full.arff", ": -P 1 of 60 rows"),
        ("RemoveFolds -N 1 -i full.arff", "^-N must be"),
        ("J48 -M 2 -M 3 -t full.arff", "give J48 -M once"),
        ("J48 -M two -t full.arff", "takes a whole number"),
        ("J48 -t full.arff -d full.arff", "the same file"),
        (f"J48 -t full.arff {SAVED} $WEKA OneR -l saved.model -T new.arff", "of J48, not OneR"),
        ("Remove -R 9 -i full.arff", "not within 1-6"),
        ("Discretize -i full.arff", "more than one Discretize"),
        ("CSVLoader late.csv -B 2", "a larger -B"),
    ],
)
def test_a_mistake_gets_a_message(folder, line, words):
    with pytest.raises(arfftools.ArffToolsError, match=words):
        run_line(f"$WEKA {line}", folder, here)


def test_a_large_plain_csv_takes_the_fast_reader_to_the_same_output(tmp_path, monkeypatch):
    rows = (
        f"{n / 7},{'NA' if n % 3 else 'b c'},{n if n % 9 else '?'},{n if n < 3 else 'x'},"
        for n in range(300)
    )
    (tmp_path / "plain.csv").write_text("\r\n".join(["a,b,c,d,e", *rows]))
    line = "$WEKA weka.core.converters.CSVLoader plain.csv"
    slow = run_line(line, tmp_path, here)
    monkeypatch.setattr("arfftools.weka.files.csv_loader._LEAST_FOR_FAST_READER", 0)
    monkeypatch.delattr("arfftools.weka.files.csv_loader._typed")
    assert run_line(line, tmp_path, here) == slow


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "2"))))
def test_odd_values_get_a_message_and_never_a_traceback(folder, seed):
    random = Random(seed)
    values = [
        "0",
        "-1",
        "1",
        "3",
        "0.5",
        "1e400",
        "99999999999",
        "last",
        "2-1",
        "''",
        "x",
        "(",
        "a:b",
    ]
    inputs = {"classifier": "-x 2 -t", "clusterer": "-t", "filter": "-c last -i", "evaluator": "-i"}
    for row in (row for row in CLASSES if row.family in inputs and row.flags):
        flags = random.sample(list(row.flags), min(2, len(row.flags)))
        words = [
            f.name + ("" if f.default is False else f" {random.choice(values)}") for f in flags
        ]
        source = random.choice(["gaps", "amounts", "sparse", "walks"])
        line = f"$WEKA {row.full_name} {inputs[row.family]} {source}.arff {' '.join(words)}"
        with contextlib.suppress(arfftools.ArffToolsError, FileNotFoundError):
            assert run_line(line, folder, here), line


@pytest.mark.parametrize("decimals", [0, 2, 6, 12])
@pytest.mark.parametrize("form", ["AllFilter", "NonSparseToSparse"])
def test_numbers_of_every_size_are_rounded_as_in_weka(tmp_path, form, decimals):
    random = np.random.default_rng(decimals)
    digits = random.integers(-(10**5), 10**5, (300, 2)) * 5
    values = [[f"{n}e{random.integers(-16, 10)}" for n in row] for row in digits]
    arfftools.write(arfftools.Dataset.from_arrays(np.array(values, float)), tmp_path / "all.arff")
    assert verdict(in_full(f"{form} -i all.arff -decimal {decimals}"), tmp_path) == IDENTICAL


def test_tiny_and_huge_numbers_are_written_without_an_exponent(weka, tmp_path):
    header = "@relation r\n@attribute a {x,'y,z'}\n@attribute b real\n@attribute c real\n@data\n"
    rows = "x,3e-6,1e20\n'y,z',-4.5e-6,2\n?,0.5,7e-6\n"
    (tmp_path / "tiny.arff").write_text(header + rows)
    line = "$WEKA weka.filters.unsupervised.attribute.Reorder -R 2,1,3 -i tiny.arff"
    assert verdict(line, tmp_path) == IDENTICAL
