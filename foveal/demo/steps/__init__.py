"""One module per feature, each with a `populate(dataset)` that is called in ascending `ORDER`."""
