"""The random forest."""

from support.places import SPAM


def test_too_many_trees_are_refused_in_one_line(cli):
    line = cli.fails("evaluate", SPAM, "--recipe", "forest --trees 100000000", status=2)
    assert "--trees 100000000 is past the limit of 100,000" in line
