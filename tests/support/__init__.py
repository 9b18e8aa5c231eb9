"""Helpers that the tests share."""

import os

# Here, since it must be said before NumPy loads: threads that spin take the other tests' cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# Or each process that a test starts would compile its imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
