from foveal.datasets.models.images import Dataset, Image, Subset
from foveal.datasets.models.imports import Import, StagedImage
from foveal.datasets.models.objects import ImageObject, ObjectSet

__all__ = ["Dataset", "Image", "ImageObject", "Import", "ObjectSet", "StagedImage", "Subset"]
