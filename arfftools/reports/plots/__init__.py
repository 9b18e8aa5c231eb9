"""Plots, a file for each subject. Importing any of them loads Matplotlib."""

import os
import sys
from contextlib import suppress

# Matplotlib refuses to load if MPLBACKEND names one that is not installed, as it does for a command
# that a notebook starts. Our plots need no backend.
if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", None)):
    import matplotlib

    os.environ["MPLBACKEND"] = _backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend
