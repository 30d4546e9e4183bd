"""Whose each file of a download is, and archives of every kind."""

import io
import tarfile
from contextlib import closing

import pytest

from marginlab_grader.lms import archive
from marginlab_grader.lms.archive import Archive
from marginlab_grader.lms.packing import zstd
from marginlab_grader.lms.systems import find_owners
from tests.support.courses import zip_bytes

RECEIPT = "HW1_s2_attempt_2026-10-10-11-00-00.txt"


def tar_bytes(files, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content or b"")
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, "elsewhere"
            tar.addfile(member, io.BytesIO(content or b""))
    return buffer.getvalue()


@pytest.fixture
def opened(tmp_path):
    def entries(content, name="download.zip", known=()):
        """For each entry: its owner, and its bytes or why it is refused."""
        (tmp_path / name).write_bytes(content)
        with closing(Archive(tmp_path / name, tmp_path)) as download:
            _, owners = find_owners(download.entries, name, ["hw1"], known)
            ids = {entry: owner.lms_id for entry, owner in owners.items()}
            return [(ids.get(each), each.refusal or each.read()) for each in download.entries]

    return entries


@pytest.mark.parametrize(
    ("names", "known", "ids"),
    [
        (["team_1_4101_9001_hw.ipynb"], [], ["4101"]),
        (["team_1_LATE_4101_9001_hw.ipynb", "team_2_4102_text.html"], [], ["4101", "4102"]),
        (["sim_4101_9001_1_hw.ipynb", "sim_4102_9002_20261010_hw.ipynb"], [], ["4101", "4102"]),
        (["class_2026_4101_900100_hw.ipynb", "sim_4102_900200_x.ipynb"], [], ["4101", "4102"]),
        (["class_2026_4101_9001_hw.ipynb"], ["4101"], ["4101"]),
        (["s1/hw.ipynb", "s1/hw.pdf", "s1/notes.pdf"], [], ["s1"] * 3),
        (["download/hw.ipynb", "download/notes.pdf"], [], ["download"] * 2),
        (["s1/hw.ipynb", "s1/old.ipynb"], ["s1"], ["s1"] * 2),
        (["Default group_assignsubmission_file/hw.ipynb"], [], ["Default group"]),
        (["TP1_s1_Tentative_2026-10-10-10-22-00_tp.ipynb"], [], ["s1"]),
        ([f"A_{n}_尝试_2026-10-10-10-22-00_a.ipynb" for n in ("s1", "s2")], [], ["s1", "s2"]),
        (["B 1/B 1.xlsx", *(f"B 1/Abgaben/{n}/hw.ipynb" for n in "ab")], [], [None, "a", "b"]),
        (["list.pdf", *(f"all/week 1/{n}.ipynb" for n in "abc")], [], [None, "a", "b", "c"]),
        (["s1/work/a.ipynb", "s1/work/b.ipynb"], [], ["s1"] * 2),
        (["a/old/x.ipynb", "a/new/x.ipynb", "b/x.ipynb"], [], ["a", "a", "b"]),
        (["20261010102200.ipynb", "2026101010.ipynb"], [], ["20261010102200", "2026101010"]),
        (["501-77 - Sim A-B - 2026-10-09 0900/a.ipynb"], [], ["501"]),
    ],
)
def test_whose_it_is(opened, names, known, ids):
    assert [id_ for id_, _ in opened(zip_bytes(dict.fromkeys(names, "")), known=known)] == ids


@pytest.mark.parametrize(
    ("names", "why"),
    [
        ([f"Section {n % 2}/s{n}/hw.ipynb" for n in range(4)], "folders would become one student"),
        ([f"Section {n % 2}/s{n}.ipynb" for n in range(6)], "folders would become one student"),
        ([f"hw_{n}_2026-10-10-10-22-00_x.ipynb" for n in "ab"], "each hand-in would become"),
        (["Sim A (10.10.2026 10.22)/x.ipynb"], "each hand-in would become"),
        ([f"{n}_{file}" for n in "ab" for file in ("util.py", "x.ipynb")], "each file would"),
    ],
)
def test_a_layout_that_would_misfile_the_class_is_refused(tiny, names, why):
    said = tiny.refusal("collect", "hw1", tiny.write("x.zip", zip_bytes(dict.fromkeys(names, ""))))
    assert why in said and names[0] in said and not (tiny.root / "attempts").exists()


def test_a_file_belongs_to_the_one_receipt_that_lists_it(opened):
    files = {RECEIPT: "Files:\n\tOriginal filename: b.ipynb\n\tFilename: demo-a.ipynb\r\n"}
    files |= {RECEIPT.replace("s2", "s3"): "", "demo-a.ipynb": "", "b.ipynb": ""}
    assert [id_ for id_, _ in opened(zip_bytes(files))] == ["s2", "s3", "s2", None]


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [
        ("tar", tar_bytes),
        ("tgz", lambda files: tar_bytes(files, "gz")),
        ("tar-1.gz", lambda files: tar_bytes(files, "gz")),
        ("tar.bz2", lambda files: tar_bytes(files, "bz2")),
        ("tar.xz", lambda files: tar_bytes(files, "xz")),
        ("tar.zst", lambda files: zstd.compress(tar_bytes(files))),
        ("zip", lambda files: tar_bytes(files, "gz")),
        ("tar.gz", zip_bytes),
    ],
)
def test_a_tar_is_read_however_it_is_compressed(opened, suffix, pack):
    download = pack({f"s2.{suffix}": pack({"./w/hw.ipynb": b"2"}), "s3.ipynb": b"3"})
    assert opened(download, f"all.{suffix}") == [("s2", b"2"), ("s3", b"3")]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("7z", b"7z\xbc\xaf\x27\x1c", "packed as 7z"),
        ("zip", b"Rar!\x1a\x07", "packed as RAR"),
        ("tar.lz4", b"\x04\x22\x4d\x18", "packed as LZ4"),
        ("tar.gz", tar_bytes({"x.ipynb": bytes(range(256)) * 9}, "gz")[:-150], "cut short"),
        ("tar", tar_bytes({"../x.ipynb": b"1"}), "leads outside"),
        ("tar", tar_bytes({"x.ipynb": None}), "a link"),
        ("tar.gz", tar_bytes({"x.ipynb": bytes(2**21)}, "gz"), "limit of 1 MB"),
        ("tar.gz", tar_bytes({"x" * 2**21: b""}, "gz"), "limit of 1 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_other_archive_gets_its_cause(opened, monkeypatch, name, content, why):
    monkeypatch.setattr(archive, "MOST_INNER_BYTES", 2**20)
    ((student, refusal),) = opened(zip_bytes({f"sim_4101_9001_hw.{name}": content}))
    assert student == "4101" and why in refusal
