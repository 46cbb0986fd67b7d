"""The placer with the hyperbolic model as further evidence, which it otherwise does not use."""

import numpy as np
import torch
from scipy import sparse

import rown_geoopt as rg
from rown_geoopt.placement.evidence import Evidence, Found, Terms
from rown_geoopt.placement.lists import largest


class WithGeometry(Evidence):
    """Adds a candidate's radius, and its distances in the model to the ten nearest texts."""

    def __init__(self, plain: Evidence, model: rg.HierarchyEmbedding) -> None:
        vars(self).update(vars(plain))
        self._loc = model.loc_.detach()

    def gather(
        self,
        terms: Terms,
        wanted: sparse.csr_array | None = None,
        barred: sparse.csr_array | None = None,
    ) -> Found:
        found = super().gather(terms, wanted, barred)
        cosines = terms.vectors[:, 0] @ self.vectors[:, 0].T
        cosines[self.hidden_by(terms).nonzero()] = -1
        values, nearest = map(torch.from_numpy, largest(cosines, 10))
        weights = (values.double() / 0.05).softmax(1).unsqueeze(1)
        candidates, others = self._loc[torch.from_numpy(found.nodes)], self._loc[nearest]
        products = 2 * candidates[..., :1] @ others[..., :1].mT - candidates @ others.mT
        distances = products.clamp(min=1).acosh()
        columns = [
            (weights * distances).sum(2),
            (weights * (-distances).exp()).sum(2).log(),
            distances[..., 0],
            candidates[..., 0].acosh(),
        ]
        more = torch.stack(columns, 2).float().numpy()
        return found._replace(features=np.concatenate([found.features, more], 2))
