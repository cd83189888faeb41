import gzip
import sys

import numpy as np
import pytest

from drbm_edu import datasets
from drbm_edu.datasets import alignments

CLEAN = ">one\nMKW-LP\n>two\nMRWELP\n>three é\n-KWDIP\n"
ROWS = ("MKW-LP", "MRWELP", "-KWDIP")
STOCKHOLM = """# STOCKHOLM 1.0
#=GF ID example
one   MK..W
two   MRggW
#=GR two SS HH..C
three -Ka.W

one   -LP
two   ELP
three DIP
//
"""
CLUSTAL = """CLUSTAL O(1.2.4) multiple sequence alignment

one     MKW- 3
two     MRWE 4
three   -KWD 3
         :*

one     LP 5
two     LP 6
three   IP 5
        :*
"""


def fasta(*rows):
    return "".join(f">s{number}\n{row}\n" for number, row in enumerate(rows, start=1))


FORMATS = {
    "FASTA": fasta(*ROWS),
    "dots for gaps": fasta(*ROWS).replace("-", "."),
    "A2M": fasta("MK..W-LP", "MRggWELP", "-Ka.WDIP"),
    "A2M with dashes": fasta("MK--W-LP", "MRggWELP", "-Ka-WDIP"),
    "A3M": fasta("MKW-LP", "MRggWELP", "-KaWDIP"),
    "HH-suite": ">ss_pred PSIPRED\nCCHHEC\n>ss_conf\n998877\n" + fasta(*ROWS),
    "ColabFold": "#6\t1\n" + fasta(*ROWS) + "\0",
    "Stockholm": STOCKHOLM,
    "Clustal": CLUSTAL,
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "family.fa"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return datasets.read_alignment(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.lower(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace("W", "W\n"),
        CLEAN.replace("W", "W "),
        CLEAN.replace("MRW", "mrw"),
        "# Pfam's header\n; an old comment\n" + CLEAN,
        CLEAN.replace(">two", "\ufeff>two"),  # two files, joined
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    family = read(content)
    assert (family.names, family.sequences) == (("one", "two", "three é"), ROWS)
    assert family.letters == "ACDEFGHIKLMNPQRSTVWY-"


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_sequences(read, form):
    text = FORMATS[form]
    for content in (text, text.replace("\n", "\r\n"), gzip.compress(text.encode())):
        assert read(content).sequences == ROWS


def test_what_is_left_out_is_noted(read):
    assert "insertions" in repr(read(FORMATS["A3M"]))
    assert "columns 3 and 4" in repr(read(FORMATS["A2M with dashes"]))
    assert "ss_pred and ss_conf" in repr(read(FORMATS["HH-suite"]))


def test_the_encoding_can_be_named_and_the_path_can_start_at_home(read, tmp_path, monkeypatch):
    assert read(CLEAN.encode("cp850"), encoding="cp850").names[2] == "three é"
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert datasets.read_alignment("~/family.fa").sequences == ROWS


def test_masked_dna_keeps_its_small_letters(read):
    family = read(fasta("ACgt-A", "ACgtTA"))
    assert (family.sequences, family.letters) == (("ACGT-A", "ACGTTA"), "ACGT-")
    assert "columns 3 and 4 were read as capitals" in repr(family)


def test_the_alphabet_is_judged_or_given(read):
    assert read(fasta("acgu", "ac-u")).letters == "ACGU-"
    assert len(read(fasta("GATTACA"), alphabet="protein").letters) == 21
    with pytest.raises(ValueError, match="alphabet"):
        read(CLEAN, alphabet="klingon")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (fasta("MKW", "MKWL", "MRWL"), r"sequence 1 \('s1'\) has 3 positions, but .* has 4. Align"),
        (fasta("MKWL", "", ""), "sequence 2 .* has 0 positions"),
        (fasta("MKWL", "MKXL"), r"sequence 2 \('s2'\) has 'X' as letter 3.*drop_unknown.*1 of 2"),
        (fasta("ACGT", "ACNT"), "'N' as letter 3, which is not in the dna alphabet"),
        (fasta("ACGT", "ACGU", "ACGT"), "'U'"),
        (fasta("MKWL*", "MRWL*"), r"'\*'.*Every sequence"),
        (fasta("MKWL", "MK–L"), "'–'"),
        (fasta("MKWL", "MKßL"), "'ß'"),
        (fasta("ACGT", "..T."), "most of it is dots"),
        (fasta("---", "---"), "only gaps"),
        ("3 6\none MKW\n", "'3 6' comes before any line like"),
        ("CLUSTAL W\n\n", "cut short"),
        (CLUSTAL[:-25], "one Clustal alignment"),
        (STOCKHOLM.removesuffix("//\n"), "cut short"),
        (STOCKHOLM * 2, "More than one.*single alignment"),
        ("", "no sequences"),
        (">one\n>two\n", "no sequences"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"Cannot read family.fa: .*{message}"):
        read(content)


def test_dropped_sequences_take_their_names_along(read):
    family = read(fasta("ACGT", "ACNT", "AC-T"), drop_unknown=True)
    assert (family.names, family.sequences) == (("s1", "s3"), ("ACGT", "AC-T"))
    assert "Left out 1 of 3" in family.notes[0]
    with pytest.raises(ValueError, match="Every sequence"):
        read(fasta("ACGTN"), drop_unknown=True)


def test_the_limits(read, monkeypatch):
    assert len(read(fasta("A" * 2000)).sequences[0]) == 2000
    with pytest.raises(ValueError, match="2,001 positions"):
        read(fasta("A" * 2001))
    monkeypatch.setattr(alignments, "MAX_BYTES", 2 * 10**6)
    with pytest.raises(ValueError, match="limit of 2 MB"):
        read(gzip.compress(fasta("A" * 2 * 10**6).encode()))
    monkeypatch.setattr(alignments, "MAX_SEQUENCES", 2)
    assert len(read(fasta(*ROWS[:2])).names) == 2
    for text in (CLEAN, STOCKHOLM, CLUSTAL):
        with pytest.raises(ValueError, match="limit of 2 sequences"):
            read(text)


@pytest.mark.slow
def test_a_family_of_real_size(read):
    rows = ["MKWLP" * 100, "MKWLP" * 99 + "gsMRWE-"] * 50_000
    family = read(gzip.compress(fasta(*rows).encode(), compresslevel=1))
    assert len(family.sequences) == 100_000
    assert family.sequences[-1] == "MKWLP" * 99 + "MRWE-"


def test_a_large_family_is_sampled_before_it_is_encoded():
    rows = tuple(letter * 500 for letter in "ACDE") * 12_500
    family = datasets.Alignment(tuple(row[0] for row in rows), rows, "ACDEFGHIKLMNPQRSTVWY-")
    with pytest.raises(ValueError, match=r"2\.1 GB.*sample"):
        family.one_hot()
    few = family.sample(40)
    assert few.one_hot().shape == (40, 500 * 21)
    assert few.names == tuple(row[0] for row in few.sequences)
    assert few == family.sample(40) != family.sample(40, seed=1)
    assert few.notes == ("Kept 40 of 50,000 sequences, drawn at random.",)
    assert few.sample(40) is few


@pytest.mark.parametrize("seed", range(6))
def test_one_hot_gives_back_what_was_written(read, seed):
    rng, letters = np.random.default_rng(seed), ["ACGT-", "ACDEFGHIKLMNPQRSTVWY-"][seed % 2]
    codes = rng.integers(len(letters), size=(rng.integers(1, 9), rng.integers(20, 90)))
    rows = ["".join(letters[code] for code in row) for row in codes]
    family = read(fasta(*(f"{row[:17]}\n{row[17:]}" for row in rows)))
    assert np.array_equal(family.one_hot(), np.eye(len(letters))[codes].reshape(len(codes), -1))


def test_the_ww_domains_load_without_importing_logomaker():
    family = datasets.ww_domains()
    assert family.one_hot().shape == (4024, 31 * 21)
    assert len(set(family.sequences)) == 3389
    # The file has LPPQW..TEA.VDVDT...GKFYFVHVET.......KETRWERP.
    assert (family.names[0], family.sequences[0]) == (
        "B7G9D5/250-280",
        "LPPQWTEAVDVDTGKFYFVHVETKETRWERP",
    )
    assert "logomaker" not in sys.modules


@pytest.mark.parametrize(
    "text",
    [
        ">fam_consensus\nxxwELP\n>one\n--WELP\n>two\nMRWELP\n",
        ">one\n--WELP\n>two\nMRWELP\n>Consensus/1-6 Percentage Identity\nM+WELP\n",
        "# STOCKHOLM 1.0\none  ~~WELP\ntwo  MRWELP\n//\n",
        ">one\n~~WELP\n\0>two\nMRWELP\n\0",
    ],
)
def test_what_other_programs_add_is_no_sequence(text, tmp_path):
    (path := tmp_path / "family").write_text(text)
    assert datasets.read_alignment(path).sequences == ("--WELP", "MRWELP")
