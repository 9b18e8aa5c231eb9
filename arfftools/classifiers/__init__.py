"""J48, the neighbour classifiers, naive Bayes and the SVM."""
