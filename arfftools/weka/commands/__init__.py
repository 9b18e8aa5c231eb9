"""A command line is parsed once into a job, which is run or explained."""
