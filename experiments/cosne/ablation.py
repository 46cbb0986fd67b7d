"""CO-SNE with each of its two terms alone, and with both at several weights."""

import rown_geoopt as rg

from ..tools.layouts import mixture_scene, new_parser, read_scene, report

SETTINGS = {
    "λ₂ = 0": {"hierarchy_weight": 0},
    "λ₂ = 0.1": {"hierarchy_weight": 0.1},
    "λ₂ = 1": {"hierarchy_weight": 1},
    "λ₂ automatic": {},
    "λ₂ = 1000": {"hierarchy_weight": 1000},
    "λ₁ = 0": {"kl_weight": 0},
    "norm term, λ₂ = 10": {"hierarchy_term": "norm", "hierarchy_weight": 10},
    "norm term, λ₂ automatic": {"hierarchy_term": "norm"},
}


def main() -> None:
    parser = new_parser(__doc__, "ablation")
    parser.add_argument("input", nargs="?", help="a model or points; by default the mixture")
    args = parser.parse_args()
    scene = read_scene(args.input) if args.input else mixture_scene(args.seed)
    results = {
        name: rg.plot.lay_out(
            scene, "cosne", scale=None, radius_scale=1, random_state=args.seed, **settings
        )
        for name, settings in SETTINGS.items()
    }
    report(scene, results, args.out, scale="readable" if args.input else "true")


if __name__ == "__main__":
    main()
