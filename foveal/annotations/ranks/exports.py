"""Ground truth as files."""
