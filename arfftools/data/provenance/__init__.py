"""What a file has been through, and the header comments that carry it."""
