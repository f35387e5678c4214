"""kombu's filesystem transport, with messages that appear whole."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        # kombu creates a message's file before it writes it, and a reader that gets there first crashes.
        inbox = Path(self.data_folder_in)
        with TemporaryDirectory(dir=inbox.parent) as self.data_folder_out:
            super()._put(queue, payload, **options)  # type: ignore[no-untyped-call]
            for file in Path(self.data_folder_out).iterdir():
                file.replace(inbox / file.name)


class Transport(filesystem.Transport):
    Channel = Channel
