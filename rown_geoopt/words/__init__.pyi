from .model import Progress as Progress
from .model import WordEmbedding as WordEmbedding
from .patterns import ENGLISH_PATTERNS as ENGLISH_PATTERNS
