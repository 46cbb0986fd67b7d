"""Poincaré word vectors under HoroPCA and CO-SNE, with their words."""

from matplotlib.figure import Figure

import rown_geoopt as rg

from ..tools.layouts import new_parser, read_scene, run_methods


def gensim_mammals(seed: int) -> rg.plot.Scene:
    """gensim's `PoincareModel` on the closure of WordNet's mammals, for 10 + 50 epochs."""
    from gensim.models.poincare import PoincareModel

    h = rg.datasets.wordnet("mammal.n.01")
    model = PoincareModel([(name, up) for name in h for up in h.ancestors(name)], 10, seed=seed)
    model.train(epochs=50)
    return rg.plot.Scene(model.kv.vectors, names=list(model.kv.index_to_key))


def main() -> None:
    parser = new_parser(__doc__, "word-vectors")
    parser.add_argument("input", nargs="?", help="word2vec or GloVe text; by default, train some")
    args = parser.parse_args()
    scene = read_scene(args.input) if args.input else gensim_mammals(args.seed)
    figure = Figure(figsize=(17, 9), layout="compressed")
    results = run_methods(scene, ["horopca", "cosne"], args.seed)
    for ax, (title, result) in zip(figure.subplots(1, 2), results.items(), strict=True):
        rg.plot.disk(result.layout, names=scene.names, ax=ax).set_title(title)
        print(title, result.quality)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    rg.plot.save(figure, args.out)


if __name__ == "__main__":
    main()
