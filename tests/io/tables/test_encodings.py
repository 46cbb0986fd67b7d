import pytest

import rown_geoopt as rg
from rown_geoopt.io.options import ReadOptions
from rown_geoopt.io.terms import read_terms

WORDS = {
    "cp1251": ["кошка", "собака", "млекопитающее"],
    "cp1250": ["żółw", "jaszczurka", "zwierzę"],
    "cp1253": ["γάτα", "σκύλος", "θηλαστικό"],
    "shift_jis": ["猫", "犬", "哺乳類"],
    "gbk": ["猫", "狗", "哺乳动物"],
    "cp1252": ["crème", "Käse", "Men’s café"],
}


@pytest.mark.parametrize(("encoding", "words"), WORDS.items())
def test_another_encoding_is_assumed_aloud_or_given(read, encoding, words):
    content = "child,parent\n{0},{2}\n{1},{2}\n".format(*words).encode(encoding)
    with pytest.warns(UserWarning, match=f"not Unicode.* line 2 has '{words[0]}'.*--encoding"):
        assert set(read(content).names) == set(words)
    assert set(read(content, encoding=encoding).names) == set(words)


def test_one_bad_byte_is_never_silent_and_need_spoil_only_its_name(read):
    content = "кошка,зверь\nсобака,зверь\n".encode() + b"a\xffb," + "зверь".encode()
    with pytest.raises(ValueError, match=r"UTF-8 but for a few bytes: line 3.*--encoding"):
        read(content)
    with pytest.warns(
        UserWarning, match="In 1 place the file is not valid utf-8: line 3 has 'a\ufffdb'"
    ):
        assert read(content, encoding="utf-8").names == ["кошка", "зверь", "собака", "a\ufffdb"]


def test_unicode_is_recognised_however_late_and_whatever_it_holds(read):
    assert read("a,r\n" * 60_000 + "é\ufffd,r").names[-1] == "é\ufffd"
    assert read("\ufeffé,r", encoding="utf-8").names == ["é", "r"]


def test_points_and_terms_take_an_encoding(tmp_path):
    (tmp_path / "a").write_bytes("name,x,y\nżółw,0.1,0.2".encode("cp1250"))
    assert rg.io.read_points(tmp_path / "a", encoding="cp1250").names == ["żółw"]
    (tmp_path / "b").write_bytes("żółw".encode("cp1250"))
    assert read_terms(tmp_path / "b", ReadOptions(encoding="cp1250")) == [("żółw", "", ())]


@pytest.mark.parametrize("encoding", ["klingon", "hex", 8])
def test_an_unknown_encoding_is_named(read, encoding):
    with pytest.raises(ValueError, match=f"cannot be {encoding!r}.*--encoding"):
        read("a,b", encoding=encoding)
