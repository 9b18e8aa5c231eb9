"""Reading, holding and writing data."""

from arfftools.data.core.dataset import Dataset as Dataset
from arfftools.data.core.schema import Attribute as Attribute
from arfftools.data.core.schema import Schema as Schema
from arfftools.data.core.stream import Stream as Stream
from arfftools.data.statistics.description import describe as describe
from arfftools.formats.arff.faults import Fault as Fault
from arfftools.formats.check import check as check
from arfftools.formats.csv.reader import read_csv as read_csv
from arfftools.formats.io import read as read
from arfftools.formats.io import read_stream as read_stream
from arfftools.formats.io import write as write
from arfftools.support.errors import ArffToolsError as ArffToolsError
from arfftools.support.errors import DataError as DataError
from arfftools.support.errors import DataWarning as DataWarning
from arfftools.support.errors import OptionError as OptionError
