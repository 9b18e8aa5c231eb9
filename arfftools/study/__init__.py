"""PCA against RP: the plan, one task, the runner, the folder, and what the trials show."""
