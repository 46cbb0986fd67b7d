"""The features of a small hyperbolic classifier of scikit-learn's digits."""

import geoopt
import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

import rown_geoopt as rg

from ..tools.layouts import new_parser, report, run_methods


class Classifier(nn.Module):
    """A perceptron into the Poincaré ball, then the logistic regression of Ganea et al. (2018)."""

    def __init__(self, dim: int = 10) -> None:
        super().__init__()
        self.ball = geoopt.PoincareBall()
        self.body = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, dim))
        self.points = geoopt.ManifoldParameter(torch.zeros(10, dim), self.ball)
        self.normals = nn.Parameter(torch.randn(10, dim) / dim**0.5)

    def features(self, images: Tensor) -> Tensor:
        return self.ball.expmap0(self.body(images))

    def forward(self, images: Tensor) -> Tensor:
        z = self.features(images)[:, None]
        return self.ball.dist2plane(z, self.points, self.normals, signed=True, scaled=True)


def train(images: Tensor, digits: Tensor, epochs: int) -> Classifier:
    model = Classifier().double()  # in float32, geoopt holds all points within radius 6.2
    optimizer = geoopt.optim.RiemannianAdam(model.parameters(), lr=3e-3, weight_decay=1e-3)
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).split(64):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), digits[batch]).backward()
            optimizer.step()
    return model


def main() -> None:
    parser = new_parser(__doc__, "classifier")
    parser.add_argument("--epochs", type=int, default=40)
    parser.add_argument("--methods", nargs="+", default=["horopca", "cosne", "tsne"])
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    images, digits = map(torch.tensor, load_digits(return_X_y=True))
    images, (seen, unseen) = images / 16, torch.randperm(len(images)).chunk(2)
    model = train(images[seen], digits[seen], args.epochs)
    with torch.no_grad():
        accuracy = (model(images[unseen]).argmax(1) == digits[unseen]).float().mean()
        features = model.features(images[unseen])
    print(f"Accuracy on the {len(unseen)} held-out digits, which are drawn: {accuracy:.3f}")
    scene = rg.plot.Scene(features, colorings={"digit": digits[unseen].tolist()})
    report(scene, run_methods(scene, args.methods, args.seed), args.out)


if __name__ == "__main__":
    main()
