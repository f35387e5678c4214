from foveal.annotations.ranks.models.ground_truth import GroundTruth, GroundTruthImage, RankKind

__all__ = ["GroundTruth", "GroundTruthImage", "RankKind"]
