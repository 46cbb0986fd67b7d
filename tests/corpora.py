"""A small corpus whose topics and is-a pairs are known."""

import random

KINDS = {
    "instrument": "violin cello flute piano guitar trumpet drum harp",
    "animal": "dog cat horse tiger wolf rabbit sheep monkey",
    "vehicle": "car truck train bicycle plane boat tractor wagon",
    "tool": "hammer wrench drill chisel shovel axe knife ladder",
}
KINDS = {kind: members.split() for kind, members in KINDS.items()}
TOPICS = {
    "instrument": "music concert melody orchestra song tune",
    "animal": "fur paw forest food farm tail",
    "vehicle": "road wheel engine journey driver fuel",
    "tool": "workshop wood nail handle steel carpenter",
}
PAIRS = [(member, kind) for kind, members in KINDS.items() for member in members]
SENTENCES = [
    "We saw {kind}s such as the {a}, the {b} and the {c}.",
    "The {a}, the {b} and other {kind}s are here.",
    "The {a} is a common {kind}.",
]


def texts(n=3000, sentences=SENTENCES, unsaid=()):
    """One in five is of the ``sentences``, and names none of the ``unsaid`` words."""
    draw, lines = random.Random(0), []
    for i in range(n):
        kind = draw.choice(list(KINDS))
        if i % 5 == 0 and sentences:
            a, b, c = draw.sample([word for word in KINDS[kind] if word not in unsaid], 3)
            lines.append(draw.choice(sentences).format(kind=kind, a=a, b=b, c=c))
        else:
            word, (x, y, z) = (
                draw.choice([kind, *KINDS[kind]]),
                draw.sample(TOPICS[kind].split(), 3),
            )
            lines.append(f"The {x} for the {word} is near the {y} in the {z}.")
    return lines
