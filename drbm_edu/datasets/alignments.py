"""Aligned DNA, RNA or protein sequences (lesson 12)."""

import gzip
import io
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import distribution
from os import PathLike
from pathlib import Path

import numpy as np

from .._checks import check_choice, check_count
from .splits import shuffled
from .text import decode, read_up_to
from .wording import listed

ALPHABETS = {"protein": "ACDEFGHIKLMNPQRSTVWY-", "dna": "ACGT-", "rna": "ACGU-"}
MAX_BYTES = 200_000_000
MAX_SEQUENCES = 200_000
MAX_POSITIONS = 2000
MAX_ONE_HOT_BYTES = 2e9
FIRST_LINES = {"stockholm": "# STOCKHOLM", "clustal": "CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign"}
RECORD = r"\n[ \t]*>"
LEFT_OUT = "Small letters and dots mark insertions, which were left out."
# Records that HH-suite, HMMER and Jalview add: structure, confidence and the family's consensus.
ANNOTATION = re.compile(
    r"(ss|sa|aa)_(pred|conf|dssp|cons)\b|#=G[CR]|(\S*[_-])?consensus(/\S*)?(\s|$)", re.IGNORECASE
)


@dataclass(frozen=True, repr=False)
class Alignment:
    """Sequences of one length, written in `letters`, of which the last is the gap, "-".

    `notes` says what was left out or assumed in reading them.
    """

    names: tuple[str, ...]
    sequences: tuple[str, ...]
    letters: str
    notes: tuple[str, ...] = ()

    def one_hot(self) -> np.ndarray:
        """A row for each sequence, with a group of `len(letters)` columns for each position."""
        table = _as_table(self.sequences)
        if (size := 4 * table.size * len(self.letters)) > MAX_ONE_HOT_BYTES:
            raise ValueError(f"That takes {size / 1e9:.1f} GB. Keep fewer, with .sample(5000).")
        is_letter = table[..., None] == _as_table([self.letters])
        return is_letter.reshape(len(table), -1).astype(np.float32)

    def sample(self, n: int, seed: int = 0) -> "Alignment":
        """At most `n` of the sequences, drawn at random, with a note that says so."""
        check_count("n", n)
        if n >= len(self.names):
            return self
        note = f"Kept {n:,} of {len(self.names):,} sequences, drawn at random."
        kept = sorted(shuffled(len(self.names), seed)[:n])
        names = tuple(self.names[index] for index in kept)
        rows = tuple(self.sequences[index] for index in kept)
        return Alignment(names, rows, self.letters, (*self.notes, note))

    def __repr__(self) -> str:
        size = f"{len(self.sequences):,} sequences of {len(self.sequences[0])} positions"
        return "\n".join([f"{size}, in the letters {self.letters}", *self.notes])


def ww_domains() -> Alignment:
    """Pfam's family PF00397 (Finn et al., 2014), as the logomaker package ships it."""
    file = distribution("logomaker").locate_file("logomaker/examples/datafiles/ww_sequences.fa")
    return read_alignment(str(file), drop_unknown=True)


def read_alignment(
    path: str | PathLike[str],
    alphabet: str | None = None,
    *,
    drop_unknown: bool = False,
    encoding: str | None = None,
) -> Alignment:
    """Read FASTA, A2M, A3M, Stockholm or Clustal, gzipped or not: up to 200 MB when unpacked,
    200,000 sequences and 2,000 positions.

    `alphabet` is "protein", "dna" or "rna", or None to judge by the letters. A sequence with any
    other letter, such as X or N, is an error unless `drop_unknown` is set. Insertions, which these
    formats mark with small letters, are left out. Otherwise case means nothing.
    """
    if alphabet is not None:
        check_choice("alphabet", alphabet, tuple(ALPHABETS))
    path = Path(path).expanduser()
    notes: list[str] = []
    try:
        names, rows = _sequences(decode(_unpacked(path), encoding, notes), notes)
        rows = _aligned(names, _without_insertions(rows, notes))
        return _in_alphabet(names, rows, alphabet or _guess_alphabet(rows), drop_unknown, notes)
    except ValueError as error:
        raise ValueError(f"Cannot read {path.name}: {error}") from None


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        try:
            is_packed = file.peek().startswith(b"\x1f\x8b")
            content = read_up_to(gzip.GzipFile(fileobj=file) if is_packed else file, MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ValueError("it is cut short or damaged. Download it again.") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Keep fewer sequences.")
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("it is a zip archive or a Word file. Unpack it, or save it as text.")
    return content


def _sequences(text: str, notes: list[str]) -> tuple[list[str], list[str]]:
    text = io.StringIO(text, newline=None).read()
    # ColabFold ends an alignment with a NUL, and joined files keep their byte order marks.
    text = re.sub("[\0\ufeff]", "", text).strip()
    form = next((form for form, start in FIRST_LINES.items() if re.match(start, text)), None)
    # Count before parsing, which is slow. The interleaved formats repeat each name.
    starts = set(re.findall(r"\n[^#/\s]\S*", text)) if form else re.findall(RECORD, "\n" + text)
    if len(starts) > MAX_SEQUENCES:
        raise ValueError(f"it is over the limit of {MAX_SEQUENCES:,} sequences. Keep fewer.")
    if form and (not starts or (form == "stockholm" and "\n//" not in text)):
        raise ValueError("it is cut short. Download it again.")
    records = _interleaved(text, form) if form else _fasta(text)
    if extra := [name.split()[0] for name, _ in records if ANNOTATION.match(name)]:
        notes.append(f"Left out, as annotations and not sequences: {listed(extra)}.")
        records = [(name, row) for name, row in records if not ANNOTATION.match(name)]
    if not any(row for _, row in records):
        raise ValueError("it has no sequences. Each needs a line like '>name', then its letters.")
    # Easel writes ~ for the positions that a fragment lacks.
    return [name for name, _ in records], [row.replace("~", "-") for _, row in records]


def _fasta(text: str) -> list[tuple[str, str]]:
    """Also A2M and A3M. Biopython cannot be installed everywhere, and lesson 12 needs this."""
    uncommented = re.sub(r"\n[ \t]*[#;].*", "", "\n" + text)
    above, *records = re.split(RECORD, uncommented)
    if above := above.strip():
        raise ValueError(
            f"{above[:30].splitlines()[0]!r} comes before any line like '>name'. Export the "
            "alignment as FASTA, Stockholm or Clustal."
        )
    parts = (record.partition("\n") for record in records)
    return [(name.strip(), "".join(letters.split())) for name, _, letters in parts]


def _interleaved(text: str, form: str) -> list[tuple[str, str]]:
    # Markup is of no use here, and Biopython fails on any that an editor has trimmed.
    markup = r"\n .*" if form == "clustal" else r"\n#=.*"
    text = re.sub(markup, "\n", text.replace("\t", " "))
    try:
        from Bio import AlignIO

        return [(each.id, str(each.seq)) for each in AlignIO.read(io.StringIO(text), form)]
    except (ImportError, ValueError, AssertionError, IndexError) as error:
        raise ValueError(
            f"Biopython could not read it as one {form.title()} alignment ({error!r:.200}). "
            "Export a single alignment as FASTA."
        ) from None


def _as_table(rows: list[str] | tuple[str, ...]) -> np.ndarray:
    return np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8).reshape(len(rows), -1)


def _without_insertions(rows: list[str], notes: list[str]) -> list[str]:
    if len(set(map(len, rows))) > 1:  # A3M does not pad the other sequences at an insertion.
        cores = [re.sub("[a-z.]+", "", row) for row in rows]
        if len(set(map(len, cores))) > 1 or not cores[0].strip("-"):
            return rows
        notes.append(LEFT_OUT)
        return cores
    # The other formats do, with dots or dashes. Small letters with no padding are masked DNA.
    table = _as_table(rows)
    capital = ((table >= ord("A")) & (table <= ord("Z"))).any(axis=0)
    small = (table >= ord("a")).any(axis=0)
    dotted = (table == ord(".")).any(axis=0)
    inserted = small | dotted
    columns = listed(np.flatnonzero(small) + 1)
    is_unpadded = (table[:, inserted] >= ord("a")).all()
    if is_unpadded or (inserted & capital).any() or not capital.any():
        if small.any() and capital.any():
            notes.append(f"The small letters in columns {columns} were read as capitals.")
        return rows
    notes.append(LEFT_OUT if dotted.any() else f"{LEFT_OUT} They stood in columns {columns}.")
    return [row.tobytes().decode() for row in table[:, ~inserted]]


def _aligned(names: list[str], rows: list[str]) -> list[str]:
    """The rows in capitals, at one length, with - for every gap."""
    length = Counter(map(len, filter(None, rows))).most_common(1)[0][0]
    if odd := [index for index, row in enumerate(rows) if len(row) != length]:
        usual = next(index for index, row in enumerate(rows) if len(row) == length)
        raise ValueError(
            f"{_called(names, odd[0])} has {len(rows[odd[0]])} positions, but "
            f"{_called(names, usual)} has {length}. Align the sequences first, for instance with "
            "MAFFT or Clustal Omega, so that gaps (-) make them equally long."
        )
    if "." not in rows[0] and sum(row.count(".") for row in rows) > length * (len(rows) - 1) / 2:
        raise ValueError(
            "most of it is dots, which could mean gaps or 'as in the first sequence'. Write gaps "
            "as -, and write every letter out."
        )
    if not any(row.strip("-.") for row in rows):
        raise ValueError("its sequences hold only gaps.")
    if length > MAX_POSITIONS:
        raise ValueError(f"it has {length:,} positions. Cut it down to {MAX_POSITIONS:,} or fewer.")
    # str.upper would also turn ß into SS.
    return [row.encode().upper().decode().replace(".", "-") for row in rows]


def _guess_alphabet(rows: list[str]) -> str:
    text = "".join(rows)
    if sum(map(text.count, "ACGTUN")) < 0.75 * (len(text) - text.count("-")):
        return "protein"
    return "rna" if text.count("U") > text.count("T") else "dna"


def _in_alphabet(
    names: list[str], rows: list[str], alphabet: str, drop: bool, notes: list[str]
) -> Alignment:
    """The rows that keep to the alphabet."""
    unknown = re.compile(f"[^{ALPHABETS[alphabet]}]")
    found = {index: match for index, row in enumerate(rows) if (match := unknown.search(row))}
    kept = [index for index in range(len(rows)) if index not in found]
    if found:
        index, match = next(iter(found.items()))
        first = f"{_called(names, index)} has {match[0]!r} as letter {match.start() + 1}"
        share = f"{len(found):,} of {len(rows):,}"
        if not (kept and drop):
            fix = "Every sequence has such a letter: correct them."
            if kept:
                fix = f"Correct it, or pass drop_unknown=True to leave such rows out ({share})."
            raise ValueError(
                f"{first}, which is not in the {alphabet} alphabet, {ALPHABETS[alphabet]}. "
                f"{fix} For another alphabet, pass alphabet= one of "
                f"{', '.join(map(repr, ALPHABETS))}."
            )
        notes.append(f"Left out {share} sequences for unknown letters: {first}.")
    kept_names = tuple(names[index] for index in kept)
    kept_rows = tuple(rows[index] for index in kept)
    return Alignment(kept_names, kept_rows, ALPHABETS[alphabet], tuple(notes))


def _called(names: list[str], index: int) -> str:
    return f"sequence {index + 1} ({names[index][:40]!r})"
