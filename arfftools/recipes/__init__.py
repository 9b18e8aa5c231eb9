"""Recipes: the table of steps, the parser, Pipeline, and loading what was saved."""
