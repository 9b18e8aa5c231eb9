"""`arfftools weka`: runs Weka's command lines with our steps, and prints as Weka does."""
