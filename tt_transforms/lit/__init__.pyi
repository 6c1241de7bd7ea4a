from .authoring import generate as generate
from .authoring import update as update
from .suite import configure as configure
