"""What a fitted step is: its options, the base classes, and the store."""
