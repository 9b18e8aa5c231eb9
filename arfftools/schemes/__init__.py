"""Weka's classes and options, and the steps that they become. Text in, text out."""
