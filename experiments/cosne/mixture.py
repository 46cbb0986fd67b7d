"""The usual methods on the mixture of five clusters in five dimensions."""

import rown_geoopt as rg

from ..tools.layouts import mixture_scene, new_parser, report, run_methods


def main() -> None:
    parser = new_parser(__doc__, "mixture")
    parser.add_argument("--methods", nargs="+", default=list(rg.reduction.METHODS)[:6])
    args = parser.parse_args()
    scene = mixture_scene(args.seed)
    report(scene, run_methods(scene, args.methods, args.seed, "true"), args.out, scale="true")


if __name__ == "__main__":
    main()
