from typing import Annotated

from typer import Argument, Option

from arfftools.cli import console
from arfftools.support.errors import OptionError

GROUP = "weka"


def weka(
    words: Annotated[
        list[str] | None,
        Argument(metavar="CLASS [OPTIONS]", help="What follows `java -cp weka.jar`."),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Print our own command for the line; do not run it.")
    ] = False,
    recipe: Annotated[
        str | None,
        Option(metavar="RECIPE", help="Print Weka's scheme for it; a data file may follow."),
    ] = None,
    list_classes: Annotated[
        bool, Option("--list", help="List the classes that it takes; CLASS -h lists the options.")
    ] = False,
) -> None:
    """Run one of Weka's command lines, with Weka's output.

    It stands in for `java -cp weka.jar`. A class or option that arfftools lacks is refused by
    name. The models of -d and -l are arfftools' own. A filter needs the memory that its step
    does; classifiers hold the data.

    Examples:
      arfftools weka weka.classifiers.trees.J48 -C 0.25 -M 2 -t ionosphere.arff
      arfftools weka --explain J48 -M 5 -t ionosphere.arff
      arfftools weka --recipe "normalize | ibk:3"
    """
    if words is None:
        words = []
    if [explain, recipe is not None, list_classes].count(True) > 1:
        raise OptionError("give only one of --explain, --recipe and --list")
    if list_classes:
        from arfftools.weka.printing.listing import class_list

        console.report(class_list())
    elif recipe is not None:
        from arfftools.weka.commands.recipe import scheme_for

        if len(words) > 1:
            raise OptionError("--recipe takes at most one file, for its header")
        console.report(scheme_for(recipe, *words))
    elif explain:
        from arfftools.weka.commands.line import explain as explanation

        console.report(explanation(words))
    else:
        from arfftools.weka.commands.line import run

        run(words)
