"""C4.5, as Weka's J48 behaves: growing, pruning, predicting and printing."""
