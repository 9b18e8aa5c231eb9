"""Classifiers that hold recipes: choose, vote and decide. Weka calls them meta classifiers."""
