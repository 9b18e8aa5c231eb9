"""A random forest, as Weka's RandomForest behaves: bagging, growing and predicting."""
