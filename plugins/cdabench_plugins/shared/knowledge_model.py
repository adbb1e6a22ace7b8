"""The parameters of the embedding stage that KGANCDA and KGETCDA have in common."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from cdabench import Input, Model, Size

# A fold's size says nothing of its side inputs, so estimates of memory assume these.
SIDE_ENTITIES = 2_000
SIDE_TRIPLES = 50_000


class KnowledgeGraphModel(Model):
    """A model that embeds the knowledge graph, and then classifies pairs of frozen vectors."""

    inputs = ("mirnas",)
    optional_inputs: ClassVar[tuple[Input, ...]] = ("lncrnas",)

    width: int = Field(32, ge=2)
    """The width of the entity and relation vectors."""
    layer_width: int = Field(32, ge=1)
    """The width of the first propagation layer. Each later one is half as wide."""
    layers: int = Field(4, ge=1, le=12)
    """Propagation layers."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout after each propagation layer."""
    attention: bool = True
    """Whether the graph is reweighted by attention after each epoch, or keeps even weights."""
    epochs: int = Field(30, ge=1)
    """Epochs of the embedding stage. The last vectors are used."""
    learning_rate: float = Field(3e-3, gt=0, le=1)
    """Adam's learning rate in the embedding stage."""
    penalty: float = Field(1e-5, ge=0)
    """The L2 penalty on the vectors of each batch."""
    link_batch: int = Field(80, ge=1)
    """circRNAs in each step on the training links."""
    triple_batch: int = Field(256, ge=2)
    """Heads in each step on the triples."""
    triple_steps: int = Field(10, ge=0)
    """Steps on the triples in each epoch; 0 for enough to draw as many as the graph has."""

    @model_validator(mode="after")
    def _last_layer_has_a_unit(self) -> Self:
        if self.layer_widths[-1] < 1:
            raise ValueError(
                f"{self.layers} layers need a layer_width of at least {2 ** (self.layers - 1)}, "
                f"not {self.layer_width}"
            )
        return self

    @property
    def layer_widths(self) -> list[int]:
        """The width of each propagation layer."""
        return [self.layer_width >> layer for layer in range(self.layers)]

    @property
    def vector_width(self) -> int:
        """The width of the vector that the classifier gets for a circRNA or a disease."""
        return self.width + sum(self.layer_widths)

    def memory(self, size: Size) -> int:
        entities = size.circrnas + size.diseases + SIDE_ENTITIES
        triples = 2 * size.links + SIDE_TRIPLES
        floats = (
            14 * entities * self.vector_width
            + triples * (40 + self.width)
            + 10 * self.width**2
            + 2 * size.circrnas * size.diseases
        )
        return 4 * floats
