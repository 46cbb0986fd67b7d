import gzip
import io
import tarfile

import pytest


def dump(rows):
    return "".join("\t|\t".join(row) + "\t|\n" for row in rows)


PAIRS = [("2", "131567"), ("9605", "131567"), ("9606", "9605"), ("131567", "1")]
NODES = dump(
    [child, parent, "no rank", "", "8", "0", "1", 'a "comment; with, marks']
    for child, parent in [("1", "1"), *PAIRS]
)
NAMES = dump(
    [
        ["1", "all", "", "synonym"],
        ["1", "root", "", "scientific name"],
        ["2", "Bacteria", "Bacteria <bacteria>", "scientific name"],
        ["9606", "human", "", "genbank common name"],
        ["9606", "Homo sapiens", "", "scientific name"],
        ["9606", "scientific name", "", "synonym"],
        ["9606", "Homo sapiens Linnaeus, 1758", "", "authority"],
        ["7", "Not among the nodes", "", "scientific name"],
    ]
)


@pytest.mark.parametrize(
    "content",
    [
        NODES,
        gzip.compress(NODES.encode()),
        NODES.replace("\n", "\r\n\r\n"),
        "".join(f"{child}\t|\t{parent}\n" for child, parent in PAIRS),  # cut -f 1-3
    ],
)
def test_nodes_are_read_by_their_ids(edges, content):
    assert edges(content) == edges(content, by="labels") == sorted(PAIRS)


@pytest.mark.parametrize(("name", "pack"), [("names.dmp", bytes), ("names.dmp.gz", gzip.compress)])
def test_scientific_names_beside_the_nodes_become_labels(read, tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(NAMES.encode()))
    h = read(NODES)
    assert h.names == ["1", "2", "131567", "9605", "9606"]
    assert h.labels == ["root", "Bacteria", "131567", "9605", "Homo sapiens"]
    assert h.ancestors("Homo sapiens") == ["9605", "131567", "1"]
    assert h.synonyms == [("all",), (), (), (), ("human", "scientific name")]


def test_merged_ids_find_their_successors(read, tmp_path):
    (tmp_path / "merged.dmp").write_text(dump([["12", "9606"], ["13", "12"], ["14", "7"]]))
    h = read(NODES)
    assert h.former_ids == [(), (), (), (), ("12", "13")]
    assert h.index(13) == h.index("9606")
    (tmp_path / "merged.dmp").write_text("")
    assert not any(read(NODES).former_ids)
    (tmp_path / "merged.dmp").write_text("12,9606")
    with pytest.raises(ValueError, match=r"merged\.dmp\. Line 1"):
        read(NODES)


def test_a_file_without_names_is_refused(read, tmp_path):
    (tmp_path / "names.dmp").write_text("something else")
    with pytest.raises(ValueError, match=r"names\.dmp\. It holds no scientific name"):
        read(NODES)


def archive():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("nodes.dmp"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NODES + "7\t|\t13", "ends in the middle of line 6"),
        (NODES + "7\t|\tseven\t|\n", "Line 6, .* does not begin with an id"),
        (NAMES, "give the nodes.dmp"),
        (archive(), "tar archive. Unpack it"),
    ],
    ids=["cut", "damaged", "names", "archive"],
)
def test_mistakes_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)
