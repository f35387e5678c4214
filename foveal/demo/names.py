"""What the example project's rows are called, and so how the tour finds them."""

PROJECT = "Foveal demo"
PHOTOGRAPHS, COLLAGES = "Photographs", "Composed scenes"
FACES = "With a face"
CROWD, OPEN_STUDY = "Simulated crowd", "What catches your eye?"
RANK_TASK, ORDER_TASK, OPEN_TASK = "Importance (simulated)", "Order of attention (simulated)", "Try the workbench"
RANKS, ORDERS = "Simulated ranks", "Simulated orders"
