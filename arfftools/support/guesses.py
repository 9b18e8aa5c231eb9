"""What people type, and what we have. These are hints for an error, and never aliases.

A wrong hint is worse than none, so a guess with several meanings names each, or has no row.
"""

import re
from collections.abc import Collection

from arfftools.support.errors import closest

# For a command or a step. The key has the guesses, in lower case and without - or _.
_STEPS = {
    "describe summary summarize summarise stats statistics inspect schema columns dtypes shape "
    "count valuecounts header attributes profile nunique": "use `info`",
    "isna isnull notna nulls mean median std": "`info` gives each column's gaps and statistics",
    "groupby agg aggregate crosstab pivot pivottable melt": (
        "there is no grouping or pivoting here; `info --plot FILE` shows each column by class"
    ),
    "sort sortvalues orderby": "there is no sorting here; `evaluate --time` splits by a column",
    "show view cat print preview peek look display less list": "use `head`, or `info`",
    "tail": "use `rows --range`, such as `rows --range 91-last`",
    "validate lint verify": "use `check`",
    "tocsv toarff csv2arff arff2csv export import load read readcsv csv arff toparquet csvloader "
    "csvsaver arffsaver": "use `convert`, with -o and a name such as out.csv",
    "hist histogram": "use `info --plot FILE`",
    "scatter visualize visualise pairplot": "use `plot`",
    "scree": "use `variance --plot FILE`",
    "corr correlation": "for each column's correlation with the class, use `rank --by correlation`",
    "drop delete del rm dropcolumns dropcols": "use `remove --attributes LIST`; for rows, `rows`",
    "cut keep pick usecols project": "use `remove --keep LIST`",
    "variancethreshold removeuseless": "use `remove --useless`",
    "dropna": "use `rows --complete`; for columns, `remove --with-missing`",
    "fillna fill imputer simpleimputer replacemissingvalues missing": "use `impute`",
    "dropduplicates dedup dedupe deduplicate unique uniq distinct removeduplicates": (
        "use `rows --distinct`"
    ),
    "filter query where subset loc grep removewithvalues subsetbyexpression": (
        "use `rows --if CONDITION`"
    ),
    "outliers interquartilerange": "use `rows --no-outliers`",
    "slice iloc": "use `rows --range LIST`",
    "merge lookup": "use `join` to add columns, or `append` to add rows",
    "concat concatenate stack union combine": "use `append` to add rows, or `join` to add columns",
    "assign mutate eval compute calc addexpression mathexpression log": (
        "use `derive NAME=EXPRESSION`; to score a classifier, `evaluate`"
    ),
    "replace recode map": "use `relabel --map OLD=NEW`",
    "astype factorize categorize categorical labelencoder": "to make labels, use `nominal`",
    "numerictonominal stringtonominal": "use `nominal`",
    "dummies getdummies dummy onehotencoder encode nominaltobinary": "use `onehot`",
    "bin bins binning qcut kbinsdiscretizer": "use `discretize`",
    "scale scaler rescale": "use `standardize` (mean 0, deviation 1) or `normalize` (0 to 1)",
    "standardscaler zscore": "use `standardize`",
    "center centre": "use `standardize --center-only`",
    "minmax minmaxscaler": "use `normalize`",
    "cosine normalizer l2 l2norm": "use `unit`: after it, distance ranks rows as cosine does",
    "randomize randomise permute": "use `shuffle`",
    "resample bootstrap subsample": "use `sample`; to even out the classes, `balance`",
    "smote": "use `balance --method smote`",
    "oversample upsample": "use `balance --method oversample`",
    "undersample downsample spreadsubsample": "use `balance --method undersample`",
    "traintestsplit holdout partition removepercentage": "use `split`",
    "countvectorizer bow bagofwords tokenize stringtowordvector": "use `vectorize`",
    "tfidfvectorizer": "use `vectorize --tfidf`",
    "tfidftransformer": "use `tfidf`",
    "lsi lsa svd truncatedsvd": "use `pca --no-center`",
    "principalcomponents": "use `pca`",
    "kernelpca": "use `kpca`",
    "randomprojection gaussianrandomprojection sparserandomprojection": "use `rp`",
    "lineardiscriminantanalysis": "use `lda`",
    "reduce": "use `pca`, `rp` or `select`; `study` compares them",
    "selectkbest featureselection attributeselection": "use `select --dim N`",
    "cfs cfssubseteval": "use `select --by cfs`",
    "infogain mutualinfo infogainattributeeval": "use `rank`",
    "importance importances featureimportance": "use `rank`",
    "kmeans simplekmeans": "use `cluster --clusters N`",
    "em gmm gaussianmixture": "use `cluster --method em`",
    "cv crossval crossvalidate crossvalidation crossvalscore kfold": "use `evaluate --folds 10`",
    "score test accuracy classify classificationreport confusion confusionmatrix": "use `evaluate`",
    "roc": "use `evaluate --roc FILE`",
    "regress regression": "use `evaluate`, which scores a numeric class as amounts",
    "fit learn build": "use `train`",
    "transform": "use `apply` for a saved filter, or `run` for a recipe",
    "pipeline pipe chain": "use `run --recipe`, or `evaluate --recipe`",
    "tune gridsearch gridsearchcv grid optimize": 'put braces in a recipe: --recipe "ibk:{1,3,5}"',
    "experiment experimenter benchmark ttest": "use `compare`",
    "tree dt decisiontree decisiontreeclassifier c45 cart": "the decision tree is `j48`",
    "rf randomforest randomforestclassifier randomforestregressor": "the random forest is `forest`",
    "naivebayes bayes gaussiannb gnb": "naive Bayes is `nb`",
    "multinomialnb mnb naivebayesmultinomial": "multinomial naive Bayes is `nbm`",
    "kneighborsclassifier kneighbors neighbors neighbours nearest 1nn": (
        "the nearest neighbours are `knn:K`, or Weka's `ibk:K`"
    ),
    "svc linearsvc libsvm": "the support vector machines are `smo` and `svm`",
    "logreg logit logisticregression": "logistic regression is `logistic`",
    "lr": "use `logistic` for labels, or `linear` for amounts",
    "linreg ols linearregression ridge": "linear regression is `linear`",
    "baseline majority dummyclassifier": "the majority guess is `zeror`",
    "xgboost lightgbm adaboost boosting gbm gradientboosting": (
        "there is no boosting here; the nearest is `forest`"
    ),
    "mlp neural multilayerperceptron": "there is no neural network here; the nearest is `logistic`",
    "tsne umap": "there is no such embedding here; the nearest is `kpca`",
    "help man": "use `arfftools --help`, or `arfftools COMMAND --help`",
    "version": "use `arfftools --version`",
}
# For an option: ours that may be meant. The first that the command has is named.
_OPTIONS = {
    "target label y outcome response classindex classname targetcolumn classattribute c": "--class",
    "hue color colour": "--class",
    "cv kfold kfolds nfolds nsplits fold crossvalidation crossvalidate x": "--folds",
    "components ncomponents numcomponents dims dimension dimensions ndim ndims d": "--dim --dims",
    "dim": "--dims",
    "n num number": "--rows --dim --clusters --size --top --bins --first",
    "k": "--clusters --dim --top --k",
    "nrows lines limit head": "--rows --first --size",
    "top nfeatures best": "--dim --top --max-words",
    "nclusters numclusters": "--clusters",
    "nbins": "--bins",
    "frac fraction percent percentage rate": "--size --split",
    "trainsize trainpercent ratio splitpercentage percentagesplit": "--split",
    "randomstate randomseed s": "--seed",
    "columns column cols col features fields attribute attrs attr subset r": "--attributes",
    "drop": "--attributes",
    "usecols only select include": "--keep --attributes",
    "exclude ignore index indexcol key idcolumn": "--on --id",
    "groups groupby": "--group",
    "model algorithm algo learner estimator clf classifiers models method": (
        "--classifier --method --by --model"
    ),
    "strategy type mode": "--method --by",
    "score scoring measure metrics scorefunc criterion": "--metric --by",
    "pipeline steps preprocess recipes": "--recipe",
    "filter query condition expr": "--if --recipe",
    "testfile testset testdata": "--test",
    "train": "--train-out",
    "test": "--test-out",
    "out outfile outputfile outputpath dest to save file": "--output --out-dir --plot --train-out",
    "output outputdir outdir dir o": "--out-dir --train-out --plot --predictions",
    "format": "--to --from",
    "sep separator delim": "--delimiter",
    "navalues na": "--missing",
    "sheetname": "--sheet",
    "skiprows": "--skip-lines",
    "njobs threads workers cores": "--jobs",
    "repeat repetitions trials nrepeats": "--repeats --runs",
    "verbose v": "--details",
    "poslabel": "--positive",
    "proba prob probs predictproba distribution": "--probabilities",
    "maxfeatures vocabulary": "--max-words",
    "ngram ngramrange": "--ngrams",
    "mindf": "--min-count --min",
    "nestimators ntrees numtrees": "--trees",
    "minsamplesleaf": "--min-leaf",
    "nneighbors neighbors": "--k --neighbours",
    "explainedvariance var": "--variance",
    "scale normalize zscore": "--standardize",
    "constant fillvalue": "--value",
    "duplicates unique dedup": "--distinct",
    "dropna": "--complete",
    "mapping": "--map",
}
# Where no option of ours means the same, but the job can be done. By the option that it needs.
_ADVICE_ON_OPTIONS = {
    "testsize testratio testpercent": ("--split", "give the training share instead: --split 80%"),
    "stratify stratified": ("--folds", "--folds are stratified already"),
    "k nneighbors neighbors neighbours": ("--classifier", "give --classifier knn:K"),
    "confusion confusionmatrix report": ("--details", "it is printed anyway; see --details too"),
    "confidence minleaf unpruned cost maxdepth trees nestimators kernel gamma": (
        "--classifier",
        """a classifier's options follow its name: --classifier "j48 --min-leaf 5\"""",
    ),
    "splitseed": ("--seed", "use --seed"),
    "i input infile data t": ("--from", "name the input with no option before it"),
    "inplace": ("--output", "give -o the input's own name"),
    "delimiter sep separator noheader header sheet skiplines navalues missing dateformat "
    "numeric nominal string thousands decimalcomma keepna skiprows skipfooter quote": (
        "--from",
        "`arfftools convert` takes the options for CSV and workbooks, and can be piped in",
    ),
}
# For an option's value.
_VALUES = {
    "accuracy acc correct": "percent",
    "f1 fmeasure fscore f1score f1weighted": "f",
    "f1macro macrof1": "macro-f",
    "rocauc roc": "auc",
    "averageprecision prauc": "prc",
    "matthews matthewscorrcoef": "mcc",
    "mutualinfo mi informationgain ig": "infogain",
    "chi chisquare chisquared": "chi2",
    "pearson corr": "correlation",
    "uniform equalwidth": "width",
    "quantile equalfrequency": "frequency",
    "entropy supervised": "mdl",
    "average": "mean",
    "gmm": "em",
}
_ALIKE = 0.75  # the least likeness of a slip of the pen, by difflib's measure
_WEKA_CLASS = re.compile(r"weka\.[\w.]+|[A-Z]\w*[a-z]\w*|[A-Z]+\d*")


def step_hint(word: str, names: Collection[str]) -> str | None:
    """Point from a guess at a command or a step to what we have. `names` are ours."""
    key = _key(word.rpartition(".")[2] if word.startswith(("weka.", "sklearn.")) else word)
    hint = _looked_up(key, _STEPS)
    if hint is None and key in names:
        hint = f"use `{key}`"
    if word.startswith("weka.") or (hint is None and _WEKA_CLASS.fullmatch(word)):
        line = f"`arfftools weka {word} ...` runs Weka's own command lines"
        return f"{hint}; or {line}" if hint else line
    if hint is None and (spelt := _spelt_right(word, names)):
        return f"did you mean {spelt!r}?"
    return hint


def _spelt_right(word: str, names: Collection[str]) -> str | None:
    """Find the name that is nearly this word. Two swapped letters are much of a short one."""
    with_same_letters = [name for name in names if sorted(name) == sorted(word)]
    return closest(word, names, _ALIKE) or closest(word, with_same_letters)


def option_hint(flag: str, flags: Collection[str]) -> str | None:
    """Point from a guess at an option to one of these `flags`, or to another way."""
    key = _key(flag)
    for ours in flags:
        if _key(ours) == key and len(key) > 1:
            return f"use {ours}"
    for guesses, candidates in _OPTIONS.items():
        if key in guesses.split():
            for ours in candidates.split():
                if ours in flags:
                    return f"use {ours}"
    for guesses, (needed, advice) in _ADVICE_ON_OPTIONS.items():
        if key in guesses.split() and needed in flags:
            return advice
    spelt = closest(flag.lstrip("-"), [ours[2:] for ours in flags if ours.startswith("--")], _ALIKE)
    return f"did you mean --{spelt}?" if spelt else None


def value_hint(value: str, choices: Collection[str]) -> str | None:
    """Point from a guess at an option's value to the one of `choices` that means it."""
    ours = _looked_up(_key(value), _VALUES)
    return f"that is {ours} here" if ours in choices else None


def _looked_up(key: str, table: dict[str, str]) -> str | None:
    return next((hint for guesses, hint in table.items() if key in guesses.split()), None)


def _key(word: str) -> str:
    return re.sub(r"[-_.()]", "", word).lower()
