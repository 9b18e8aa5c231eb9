"""Weka's SimpleKMeans and EM, and the step that adds their clusters as a column."""
