"""An upload button that survives a file that is too large, as ipywidgets' own does not."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets


class Upload(anywidget.AnyWidget):
    """`value` holds the last file as a dict of `name`, `size` and `content`, as in FileUpload.

    The content of a file over `max_bytes` stays in the browser.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    description = traitlets.Unicode("Upload a file…").tag(sync=True)
    max_bytes = traitlets.Int().tag(sync=True)
    value: Any = traitlets.Tuple().tag(sync=True, echo_update=False)

    def file(self) -> tuple[str, bytes] | None:
        """The name and content of the last file, if there is one. Too large a file is an error."""
        for upload in self.value:
            if upload["size"] > self.max_bytes:
                raise ValueError(
                    f"Cannot read {upload['name']}: it has {upload['size'] / 1e6:,.1f} MB, and the "
                    f"limit is {self.max_bytes / 1e6:g} MB. Save fewer rows, and upload that."
                )
            return upload["name"], bytes(upload["content"])
        return None
