"""What J48 and the forest share: sorted columns, buffers, and sending rows down a tree."""
