"""Experiments of many trials: `study`, `compare` and `jl`.

A study goes from `settings` through `readiness` to a `plan`, then to `trials`, `summary`, `answers`
and `findings`; `runner` calls each. A comparison goes from `folds` to `cells`; `comparison` calls
both. They share `running`, `storage` and `reporting`.
"""
