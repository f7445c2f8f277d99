import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic import LongficError
from longfic.files.journal import open_journal, read_journal

HEADER = {"format": "test", "version": 1, "signature": {"model": "m"}}
RECORDS = [{"id": str(number), "text": text} for number, text in enumerate(["é\n字", "\ud83d", "\u2028", ""])]


def fill(path):
    with open_journal(path, HEADER) as journal:
        for record in RECORDS:
            journal.add(record)


@given(st.integers(0, 250))
def test_a_file_cut_at_any_byte_resumes_to_the_same_bytes(tmp_path_factory, cut):
    fill(path := tmp_path_factory.mktemp("journal") / "run.jsonl")
    whole = path.read_bytes()
    path.write_bytes(whole[:cut])
    fill(path)
    assert path.read_bytes() == whole
    assert list(read_journal(path, "test", 1)[1].values()) == RECORDS


def test_a_full_disk_gives_a_message_and_loses_nothing(tmp_path):
    pytest.importorskip("resource")
    script = f"""
import resource, sys
from pathlib import Path
from longfic.files.journal import open_journal
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
try:
    with open_journal(Path(sys.argv[1]), {HEADER}) as journal:
        for number in range(100):
            journal.add({{"id": str(number)}})
except ValueError as error:
    print(len(journal.records), error)
"""
    said = subprocess.check_output([sys.executable, "-B", "-c", script, tmp_path / "run.jsonl"], text=True)
    assert "the same command resumes" in said
    with open_journal(tmp_path / "run.jsonl", HEADER) as journal:
        assert len(journal.records) == int(said.split()[0]) > 20


def test_other_settings_a_second_writer_damage_and_later_versions_are_refused(tmp_path):
    fill(path := tmp_path / "run.jsonl")
    whole = path.read_bytes()
    with pytest.raises(LongficError, match="other settings"), open_journal(path, HEADER | {"signature": {}}):
        pass
    with open_journal(path, HEADER), pytest.raises(LongficError, match="Another process"):
        fill(path)
    assert path.read_bytes() == whole
    path.write_bytes(whole.replace(b'"id": "1"', b"oops"))
    with pytest.raises(LongficError, match="line 3 is damaged"):
        fill(path)
    path.write_text(json.dumps(HEADER | {"version": 2}) + "\n")
    with pytest.raises(LongficError, match="Upgrade longfic"):
        fill(path)


def test_a_later_record_takes_an_earlier_ones_place_also_in_an_older_version(tmp_path):
    fill(path := tmp_path / "run.jsonl")
    expected = [RECORDS[0], {"id": "1"}, *RECORDS[2:]]
    with open_journal(path, HEADER | {"version": 2}) as journal:
        journal.put({"id": "1"})
        assert list(read_journal(path, "test", 2)[1].values()) == expected
    assert list(map(json.loads, path.read_bytes().splitlines())) == [HEADER | {"version": 2}, *expected]
