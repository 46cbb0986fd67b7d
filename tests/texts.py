"""A small hierarchy with words, and an encoder that needs no download."""

import string

import torch

import rown_geoopt as rg

KINDS = {
    "tool": ["hammer", "saw", "drill", "knife", "brush"],
    "garment": ["coat", "hat", "shoe", "glove", "scarf"],
    "vehicle": ["car", "boat", "cart", "sledge", "truck"],
    "furniture": ["chair", "table", "bed", "shelf", "lamp"],
}
COLOURS = ["red", "green", "blue", "black", "white", "yellow", "brown", "grey", "pink", "purple"]
THINGS = [thing for things in KINDS.values() for thing in things]


def coloured(colour, thing):
    return f"{colour} {thing}", f"a {thing} that is painted {colour}"


def missing():
    """The one colour that each thing lacks, as terms with their parents."""
    return [(coloured(COLOURS[i % 10], thing), thing) for i, thing in enumerate(THINGS)]


def catalogue():
    """205 nodes: goods, four kinds, five things of each, and each thing in nine colours."""
    edges, definitions = [(kind, "goods") for kind in KINDS], {}
    for kind, things in KINDS.items():
        for thing in things:
            edges.append((thing, kind))
            definitions[thing] = f"a {kind} for daily use"
            for term in (coloured(colour, thing) for colour in COLOURS):
                if (term, thing) not in missing():
                    edges.append((term[0], thing))
                    definitions[term[0]] = term[1]
    return rg.Hierarchy.from_edges(edges, definitions=definitions, synonyms={"car": ["automobile"]})


MISPLACED = {"red saw": "hat", "pink boat": "lamp", "grey drill": "tool"}


def spoiled_catalogue():
    """Two nodes are in a wrong branch, one is too high, and the blue chair is there twice."""
    whole = catalogue()
    edges = [(whole.names[a], whole.names[b]) for a, b in whole.edges] + [("blue seat", "chair")]
    definitions = dict(zip(whole.names, whole.definitions, strict=True))
    return rg.Hierarchy.from_edges(
        [(child, MISPLACED.get(child, parent)) for child, parent in edges],
        definitions=definitions | {"blue seat": definitions["blue chair"]},
        synonyms={"car": ["automobile"], "blue seat": ["blue chair"]},
    )


def tiny_encoder(folder, seed=0):
    """An untrained BERT of one layer, saved as a sentence-transformers model."""
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    words = [*KINDS, *THINGS, *COLOURS, "goods", "that", "is", "painted", "for", "daily", "use"]
    pieces = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ":", *words, *pieces]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        bert = BertModel(config)
    with torch.no_grad():  # so that a text's vector says which words it has
        bert.embeddings.position_embeddings.weight *= 0.1
        bert.embeddings.token_type_embeddings.weight.zero_()
    bert.save_pretrained(folder)
    BertTokenizer({word: i for i, word in enumerate(vocabulary)}).save_pretrained(folder)
    SentenceTransformer(str(folder), device="cpu").save(str(folder), create_model_card=False)
    return str(folder)
