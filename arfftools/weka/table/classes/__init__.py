"""The table's rows. All that sets one of Weka's classes apart is in its row."""
