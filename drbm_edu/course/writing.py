"""Adding files to a user's folder, without ever changing one that is there."""

from pathlib import Path

from .._files import write_atomically

TEMPLATES = Path(__file__).with_name("templates")


def template(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8")


def is_taken(target: Path) -> bool:
    return target.exists() or target.is_symlink()


def differs(target: Path, content: bytes) -> bool:
    """Whether the file holds something else, line endings apart, which git may have changed."""
    if not target.is_file():
        return False
    return target.read_bytes().replace(b"\r\n", b"\n") != content.replace(b"\r\n", b"\n")


def write_new(target: Path, content: str | bytes) -> bool:
    """Write a file unless it exists, and say whether that was done."""
    if is_taken(target):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(target) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return True
