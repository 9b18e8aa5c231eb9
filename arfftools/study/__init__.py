"""compare and study: the plan, one task, the workers, the folder, and what the trials show."""
