"""Costly arrays that follow from a file or a run, kept in storage. Deleting them loses only time."""

import hashlib
import io
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import orjson
from django.core.files.storage import default_storage

from foveal.platform.storage import write_file
from foveal.vision.arrays import Array

Arrays = Mapping[str, Array]


def cache_folder(project_id: int) -> str:
    return f"projects/{project_id}/cache"


@dataclass(frozen=True)
class CacheEntry:
    name: str

    @classmethod
    def of(cls, project_id: int, file_hash: str, *key: object) -> "CacheEntry":
        """`key` is JSON that holds all else that the arrays depend on. The name starts with the file's hash."""
        digest = hashlib.sha256(orjson.dumps(key, option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY))
        return cls(f"{cache_folder(project_id)}/{file_hash[:2]}/{file_hash}.{digest.hexdigest()[:32]}.npz")

    def exists(self) -> bool:
        return default_storage.exists(self.name)

    def read(self, only: Collection[str] | None = None) -> Arrays | None:
        try:
            with default_storage.open(self.name) as file, np.load(file) as stored:
                return {name: stored[name] for name in stored if only is None or name in only}
        except FileNotFoundError:
            return None

    def write(self, arrays: Arrays, *, compress: bool = True) -> None:
        content = io.BytesIO()
        (np.savez_compressed if compress else np.savez)(content, **arrays)  # type: ignore[arg-type]
        write_file(self.name, content.getvalue())

    def get(self, compute: Callable[[], Arrays], *, compress: bool = True) -> Arrays:
        if (arrays := self.read()) is None:
            self.write(arrays := compute(), compress=compress)
        return arrays
