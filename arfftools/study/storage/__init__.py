"""The folder that keeps finished trials, so that a stopped run can resume."""
