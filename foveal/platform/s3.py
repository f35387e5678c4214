"""Files in an S3-compatible bucket.

django-storages is not used because it downloads a whole file to open it, and each chunk of an import opens an upload
of perhaps many gigabytes to read a few of its entries.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import File

from foveal.platform.storage import BulkStorage

ONE_REQUEST_BYTES = 16 * 2**20
READ_AHEAD_BYTES = 2**18
DELETIONS_PER_REQUEST = 1000
CLIENT = Config(
    s3={"addressing_style": "path"},
    connect_timeout=5,
    retries={"mode": "standard", "max_attempts": 2},
    max_pool_connections=32,
    # Not every S3-compatible server knows the checksums that Amazon's has added.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class S3Storage(BulkStorage):
    """Fails as a disk does: with FileNotFoundError for a missing file, and OSError for anything else."""

    def __init__(self, *, url: str, access_key: str, secret_key: str, region: str) -> None:
        parts = urlsplit(url)
        self.bucket, _, folder = parts.path.strip("/").partition("/")
        self.prefix = f"{folder}/" if folder else ""
        session = boto3.Session(aws_access_key_id=access_key, aws_secret_access_key=secret_key, region_name=region)
        self.client = session.client("s3", endpoint_url=f"{parts.scheme}://{parts.netloc}", config=CLIENT)

    def _open(self, name: str, mode: str) -> "File[bytes]":
        with _as_os_errors(name):
            found = self.client.get_object(**self._place(name))
            with closing(found["Body"]) as body:
                if (size := found["ContentLength"]) <= ONE_REQUEST_BYTES:
                    return File(io.BytesIO(body.read()), name)
        return File(io.BufferedReader(_Ranges(self, name, size), READ_AHEAD_BYTES), name)

    def read_range(self, name: str, start: int, stop: int) -> bytes:
        with _as_os_errors(name):
            return bytes(self.client.get_object(**self._place(name), Range=f"bytes={start}-{stop - 1}")["Body"].read())

    def _save(self, name: str, content: "File[Any]") -> str:
        content.seek(0)
        with _as_os_errors(name):
            if content.size <= ONE_REQUEST_BYTES:
                self.client.put_object(Body=content.read(), **self._place(name))
            else:
                self.client.upload_fileobj(content, **self._place(name))
        return name

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def exists(self, name: str) -> bool:
        try:
            self.size(name)
        except FileNotFoundError:
            return False
        return True

    def size(self, name: str) -> int:
        with _as_os_errors(name):
            return int(self.client.head_object(**self._place(name))["ContentLength"])

    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        with _as_os_errors(folder):
            pages = self.client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.bucket, Prefix=f"{self.prefix}{folder}/"):
                for each in page.get("Contents", ()):
                    if not each["Key"].endswith("/"):  # Some tools mark a folder with an empty file.
                        yield each["Key"].removeprefix(self.prefix), each["Size"]

    def move(self, name: str, new_name: str) -> None:
        with _as_os_errors(name):
            self.client.copy(self._place(name), **self._place(new_name))
        self.delete(name)

    def delete(self, name: str) -> None:
        with _as_os_errors(name):
            self.client.delete_object(**self._place(name))

    def delete_all(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), DELETIONS_PER_REQUEST):
            keys = [{"Key": self.prefix + name} for name in names[start : start + DELETIONS_PER_REQUEST]]
            with _as_os_errors(names[start]):
                reply = self.client.delete_objects(Bucket=self.bucket, Delete={"Objects": keys, "Quiet": True})
            if refused := reply.get("Errors"):
                raise OSError(f"The S3 storage did not delete {refused[0]['Key']}: {refused[0].get('Message')}")

    def _place(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name}


class _Ranges(io.RawIOBase):
    """A large file, of which only the parts that are read are fetched."""

    def __init__(self, storage: S3Storage, name: str, size: int) -> None:
        self._storage, self._name, self._size, self._position = storage, name, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        content = self._until(self._position + len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def readall(self) -> bytes:
        return self._until(self._size)

    def _until(self, stop: int) -> bytes:
        if self._position >= min(stop, self._size):
            return b""
        content = self._storage.read_range(self._name, self._position, min(stop, self._size))
        self._position += len(content)
        return content


@contextmanager
def _as_os_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (ClientError, BotoCoreError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(name) from error
        raise OSError(f"The S3 storage (FOVEAL_S3_URL) failed: {error}") from error
