"""--date-format is never passed over in silence."""

import pytest

from arfftools import DataError, DataWarning, read_csv

JULY_27 = 1_658_880_000_000


def test_dates_of_digits_alone_follow_the_pattern(saved):
    path = saved("day,amount,c\n20220727,20229999,a\n,12345678,b\n20220728,1500,a\n", "t.csv")
    assert read_csv(path).column("day") == [20220727, None, 20220728]
    data = read_csv(path, date_format="yyyyMMdd")
    assert data.column("day") == [JULY_27, None, JULY_27 + 86_400_000]
    assert data.column("amount") == [20229999, 12345678, 1500]


@pytest.mark.parametrize("pattern", [None, "M/d/yyyy, h:mm a"])
@pytest.mark.parametrize("space", [" ", "\u202f", "\xa0"])
def test_any_space_may_stand_before_pm(saved, pattern, space):
    path = saved(f'at,c\n"7/27/2022, 1:00{space}PM",a\n"7/27/2022, 2:00{space}AM",b\n', "t.csv")
    hours = [
        (moment - JULY_27) / 3.6e6 for moment in read_csv(path, date_format=pattern).column("at")
    ]
    assert hours == [13, 2]


def test_a_pattern_that_fits_no_column_is_named(saved):
    with pytest.warns(DataWarning, match="no column has dates in the pattern 'dd/MM/yy'"):
        read_csv(saved("x,c\n1,a\n2,b\n", "t.csv"), date_format="dd/MM/yy")


def test_one_reading_is_not_called_several(saved):
    with pytest.raises(DataError, match="'7/27/22' has no full year"):
        read_csv(saved("day,c\n7/27/22,a\n7/28/22,b\n", "t.csv"))


def test_a_second_pattern_is_refused(cli, saved):
    options = ("--date-format", "dd/MM/yy", "--date-format", "MM/dd/yy")
    assert "once" in cli.fails("convert", saved("x,c\n1,a\n", "t.csv"), *options, status=2)
