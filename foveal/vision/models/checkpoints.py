"""Finding a model's files, in a folder or on the Hugging Face hub."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SAFE_FILES = ("*.json", "*.txt", "*.safetensors")
SAFE_LOADING: dict[str, Any] = {"use_safetensors": True, "trust_remote_code": False, "local_files_only": True}
"""Options for a `from_pretrained` that reads weights."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    """As the operator listed it."""
    folder: Path
    revision: str
    """The hub's commit, or a hash of the folder's files."""

    def __str__(self) -> str:
        return f"{self.name.removesuffix(f'@{self.revision}')} at {self.revision}"


def is_folder(name: str) -> bool:
    return name.startswith("~") or Path(name).is_absolute()


def locate(name: str, files: Sequence[str] = SAFE_FILES) -> Checkpoint:
    """`name` is an absolute path, a hub id or `id@revision`. Only files that match the patterns are fetched."""
    if is_folder(name):
        folder = Path(name).expanduser()
        return Checkpoint(name, folder, _hash_folder(folder))
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    folder = Path(snapshot_download(repository, revision=revision or None, allow_patterns=list(files)))
    return Checkpoint(name, folder, folder.name)


def _hash_folder(folder: Path) -> str:
    if not folder.is_dir():
        raise FileNotFoundError("there is no such folder")
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in relative.parts):
            with path.open("rb") as file:
                digest.update(relative.as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:16]}"
