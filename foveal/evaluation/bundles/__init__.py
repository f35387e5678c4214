"""What leaves Foveal with a run: its report, its methods paragraph, and the bundle from which it is repeated."""
