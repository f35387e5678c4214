"""Each selector yields patch centres, best first, for as long as it has any. `vision.patches` decides when to stop."""
