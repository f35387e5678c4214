"""Writing a ZIP as a stream, with one file in memory at a time."""

import io
import zipfile
from collections.abc import Iterable, Iterator


class _Tail(io.BytesIO):
    """The unsent end of a file. ZipFile can seek in it, and so writes the plain headers that every unzipper reads."""

    sent = 0

    def tell(self) -> int:
        return self.sent + super().tell()

    def seek(self, position: int, whence: int = 0, /) -> int:
        return self.sent + super().seek(position if whence else position - self.sent, whence)

    def take(self) -> bytes:
        content = self.getvalue()
        super().seek(0)
        self.truncate()
        self.sent += len(content)
        return content


def zip_stream(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """The same files always give the same bytes. Pictures are compressed already."""
    tail = _Tail()
    with zipfile.ZipFile(tail, "w") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED, 1)
            yield tail.take()
    yield tail.take()
