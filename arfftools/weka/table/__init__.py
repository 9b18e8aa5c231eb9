"""The table of Weka's classes and options, and the steps that they become, both ways."""
