"""Taking a file of ranks into a dataset."""
