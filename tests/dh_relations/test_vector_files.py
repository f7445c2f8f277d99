import pickle

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st

from dh_relations.vectors.files import cached_vectors, read_vectors, write_vectors
from longfic import LongficError

WORDS = ["the", "Zoë", "1851", "红楼", "no\u00a0break"]
SENTENCES = [[f"word{(index * step) % 30}" for index in range(40)] for step in range(1, 12)]


def assert_same(found, expected, size=None):
    assert found.index_to_key == expected.index_to_key[:size]
    np.testing.assert_allclose(found.vectors, expected.vectors[:size], rtol=1e-6)


@pytest.mark.parametrize("name", ["vectors", "vectors.bin", "vectors.txt.gz", "vectors.bz2"])
@pytest.mark.parametrize("settings", [{"binary": True}, {}, {"write_header": False}], ids=["binary", "text", "glove"])
def test_the_format_comes_from_the_content(keyed, tmp_path, name, settings):
    vectors = keyed(WORDS)
    vectors.save_word2vec_format(str(tmp_path / name), **settings)
    assert_same(read_vectors(tmp_path / name), vectors)
    assert_same(read_vectors(tmp_path / name, cut_off=2), vectors, 2)
    assert_same(read_vectors(tmp_path / name, cut_off=99), vectors)


@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans())
def test_short_vectors_are_told_from_text(keyed, tmp_path_factory, seed, dimensions, binary):
    path, vectors = tmp_path_factory.getbasetemp() / "short", keyed(WORDS, dimensions=dimensions, seed=seed)
    vectors.save_word2vec_format(str(path), binary=binary)
    assert_same(read_vectors(path), vectors)


def test_text_as_people_save_it(tmp_path, capsys):
    (tmp_path / "v").write_bytes("\ufeff\r\n4 2\r\na\t1\t2 \r\n\r\n. . . 3e0  4\r\na 9 9\r\n7 -5 .5".encode())
    vectors = read_vectors(tmp_path / "v")
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (["a", ". . .", "7"], [[1, 2], [3, 4], [-5, 0.5]])
    assert "repeats 1 word." in capsys.readouterr().err


def test_fasttext_keeps_its_subwords(tmp_path):
    model = FastText(SENTENCES, vector_size=8, bucket=300, epochs=1, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    np.testing.assert_allclose(read_vectors(tmp_path / "model.bin")["swords"], model.wv["swords"], rtol=1e-6)
    (tmp_path / "cut.bin").write_bytes((tmp_path / "model.bin").read_bytes()[:2000])
    with pytest.raises(LongficError, match="damaged"):
        read_vectors(tmp_path / "cut.bin")


@pytest.mark.parametrize("whole_model", [False, True])
def test_gensims_files_need_consent(tmp_path, whole_model):
    model = Word2Vec(SENTENCES, vector_size=8, epochs=1, workers=1)
    (model if whole_model else model.wv).save(str(tmp_path / "model"), sep_limit=0)
    with pytest.raises(LongficError, match="allow_pickle"):
        read_vectors(tmp_path / "model")
    assert_same(read_vectors(tmp_path / "model", allow_pickle=True), model.wv)


class _Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("protocol", range(6))
def test_no_pickle_is_opened_unasked(tmp_path, protocol):
    (tmp_path / "vectors.bin").write_bytes(pickle.dumps(_Marker(tmp_path / "opened"), protocol))
    with pytest.raises(LongficError):
        read_vectors(tmp_path / "vectors.bin")
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no vectors"),
        (b"a 1.0 2.0\nb 1.0\n", "line 2: expected a word and 2"),
        (b"a 1.0 2.0\nb 1.0 2.0 3.0\n", "line 2"),
        (b"2 2\na 1,5 2,5\nb 1 2\n", "line 2"),
        (b"a 1 2\n\nb nan 2\n", "line 3: .* finite"),
        (b"a 1 2\n" + b"Zo\xeb 1 2\n" * 11, "11 words .* on line 2. Save it in UTF-8"),
        ("a 1 2\n".encode("utf-16"), "neither UTF-8"),
        (b"3 2\na 1 2\nb 1 2\n", "announces 3 words"),
        (b"1 2\na 1 2\nb 1 2\n", "announces 1 word in"),
        (b"3 2\na \x00\x00\x80\x3f\x00\x00", "cut short"),
        (b"99999999999 300\na \x00\x00\x80\x3f", "over the limit"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(LongficError, match=message):
        read_vectors(tmp_path / "v")


def test_what_is_written_is_read_back(keyed, tmp_path):
    write_vectors(keyed(WORDS), tmp_path / "new" / "v.bin")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["v.bin"]
    assert_same(read_vectors(tmp_path / "new" / "v.bin"), keyed(WORDS))


@pytest.mark.parametrize("odd", [b"", b" ", b"\t", b"Zo\xeb", "红".encode()[:2], b"route 66", "é é 7".encode()])
@pytest.mark.parametrize("header", [b"", b"3 2\n"])
@pytest.mark.parametrize("place", [0, 2])
def test_an_odd_word_is_left_out_counted_and_named(tmp_path, caplog, odd, header, place):
    lines = [b"ferry 1.5 2.5\n", b"mill 3.5 4.5\n"]
    lines.insert(place, odd + b" 0.5 0.25\n")
    (tmp_path / "v").write_bytes(header + b"".join(lines))
    vectors = read_vectors(tmp_path / "v")
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (["ferry", "mill"], [[1.5, 2.5], [3.5, 4.5]])
    assert f"1 ({odd.strip().decode(errors='replace')!r} on line {place + 1 + bool(header)})" in caplog.text


def test_odd_words_in_a_binary_file_are_named_and_a_shifted_one_is_refused(keyed, tmp_path, caplog):
    write_vectors(keyed(["ferry", "", "ZoXe"]), tmp_path / "v")
    (tmp_path / "v").write_bytes((tmp_path / "v").read_bytes().replace(b"ZoXe", b"Zo\xebe"))
    assert len(read_vectors(tmp_path / "v")) == 3 and "2 ('', 'Zo\ufffde')" in caplog.text
    write_vectors(keyed(["ferry", "new york", "mill"]), tmp_path / "v")
    with pytest.raises(LongficError, match="a word with a space"):
        read_vectors(tmp_path / "v")


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + bytes(9)])
def test_a_damaged_cache_is_rebuilt(keyed, tmp_path, damage):
    path, made = tmp_path / "cache" / "v.bin", []

    def make():
        made.append(path)
        return keyed(WORDS)

    for _ in range(2):
        cached_vectors(path, make)
    path.write_bytes(damage(path.read_bytes()))
    assert_same(cached_vectors(path, make), keyed(WORDS))
    assert len(made) == 2
