import pytest

from rown_geoopt.cli.reading import GraphFlags, plain_warnings, read_hierarchy


def test_it_says_what_was_read(tmp_path, capsys):
    path = tmp_path / "shop.txt"
    path.write_text("1 - Shop\n2 - Shop > [b]Boats\n3 - Shop > [b]Boats > Yachts\n4 - Shop > Cars")
    assert len(read_hierarchy(path)) == 4
    assert capsys.readouterr().out.splitlines() == [
        f"Read {path}: 4 nodes, 3 edges, 1 root, depth 2",
        "For example, 'Yachts' is a child of '[b]Boats'.",
    ]
    assert read_hierarchy(path, "[b]Boats").names == ["2", "3"]


def test_a_notice_is_one_plain_line(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Shop\n\nA > b\nA > c")
    with plain_warnings():
        read_hierarchy(tmp_path / "a.txt")
    assert capsys.readouterr().err == "Warning: Line 1, 'Shop', was left out as a title.\n"


def test_a_refusal_names_the_flags_that_settle_it(rown, tmp_path):
    path = tmp_path / "down.csv"
    path.write_text("r~a\nr~b")
    assert "--separator" in rown("embed down.csv -o m").stderr
    assert "upside down" in rown("embed down.csv -o m --separator ~").stderr
    assert GraphFlags(separator="~", as_is=True).read(path, None).roots == ["a", "b"]
    assert GraphFlags(separator="~", parent_column="1").read(path, None).roots == ["r"]


def test_flags_for_a_file_need_one():
    with pytest.raises(ValueError, match="--parent-column says how to read a FILE"):
        read_hierarchy(None, parent_column="1")


def test_the_flags_take_an_encoding_and_relations(tmp_path, capsys):
    obo = (
        "[Term]\nid: a\nname: żółw\n[Term]\nid: b\nrelationship: part_of a\n[Term]\nid: c\nis_a: a"
    )
    (tmp_path / "a.obo").write_bytes(obo.encode("cp1250"))
    GraphFlags(encoding="cp1250", relations="is_a,part_of").read(tmp_path / "a.obo", None)
    printed = capsys.readouterr()
    assert "3 nodes, 2 edges, 1 root" in printed.out
    assert "child of 'żółw'" in printed.out
    assert not printed.err


def test_new_edges_need_not_look_like_a_whole_hierarchy(tmp_path, capsys):
    (tmp_path / "new.csv").write_text("id,parent\na,x\nb,y\nc,z")
    read_hierarchy(tmp_path / "new.csv", partial=True)
    assert not capsys.readouterr().err
    with pytest.raises(ValueError, match="no row of their own"):
        read_hierarchy(tmp_path / "new.csv")
