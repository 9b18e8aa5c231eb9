"""Experiments of many trials: `comparison` (compare), `jl`, and the rest for study.

A study goes `settings` and `methods`, `readiness`, `trials`, `summary`, `answers`, in that
order; `runner` calls each.
"""
