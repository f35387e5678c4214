"""SAM's embedding of an image, which proposals and segment runs share."""

from foveal.datasets.files import read_pixels
from foveal.datasets.models import Image
from foveal.vision.arrays import Array
from foveal.vision.models import Checkpoint, sam
from foveal.workers.cache import CacheEntry


def embedding_entry(image: Image, checkpoint: Checkpoint) -> CacheEntry:
    return CacheEntry.of(image.dataset.project_id, image.file_hash, "sam-embedding", checkpoint.revision)


def sam_embedding(image: Image, checkpoint: Checkpoint) -> Array:
    def encode() -> dict[str, Array]:
        return {"embedding": sam.ROLE.load(checkpoint.name).encode(read_pixels(image))}

    return embedding_entry(image, checkpoint).get(encode, compress=False)["embedding"]
