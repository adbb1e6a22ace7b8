"""Embedding a knowledge graph by attentive propagation (Wang et al., KGAT, 2019)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import TrainingView
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.attention import edge_softmax
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.knowledge_graph import KnowledgeGraph
from cdabench_plugins.shared.knowledge_model import KnowledgeGraphModel
from cdabench_plugins.shared.pairs import Initialiser
from cdabench_plugins.shared.sparse import Sparse, constant
from cdabench_plugins.shared.training import Step, Watch, keep_embeddings, train


class Embedding(nn.Module, ABC):
    """Entity vectors, trained in turn to rank links and to tell true triples from false ones.

    Each of ``layers`` is called with the entities' vectors and the weighted sums of their
    neighbours' vectors. A subclass supplies :meth:`triple_loss`.
    """

    def __init__(
        self,
        model: KnowledgeGraphModel,
        graph: KnowledgeGraph,
        layers: Iterable[nn.Module],
        initialise: Initialiser,
        rng: Generator,
        device: torch.device,
    ) -> None:
        super().__init__()
        self.model, self.graph, self.rng, self.device = model, graph, rng, device
        relations, width = len(graph.relations), model.width
        self.entities = nn.Parameter(initialise(torch.empty(graph.entities, width)))
        self.relations = nn.Parameter(initialise(torch.empty(relations, width)))
        self.matrices = nn.Parameter(initialise(torch.empty(relations, width, width)))
        self.layers = nn.ModuleList(layers)
        self.dropout = Dropout(model.dropout, rng)
        self._triples = Sparse(graph.head, graph.tail, (graph.entities, graph.entities), device)
        self.propagation = self._triples.scaled(constant(graph.even_shares(), device))
        self._heads = torch.tensor(graph.head, device=device)
        self._pairs = [
            torch.tensor(relation.pairs.T.copy(), device=device) for relation in graph.relations
        ]

    @abstractmethod
    def triple_loss(self, relations: Tensor, ends: Tensor) -> Tensor:
        """The loss of a batch; ``ends`` stacks the vectors of its heads, tails and false tails."""

    def forward(self, entities: Tensor) -> Tensor:
        """Return each of ``entities``' own vector, followed by each layer's at unit length."""
        vectors: Tensor = self.entities
        parts = [functional.embedding(entities, vectors)]
        for layer in self.layers:
            vectors = self.dropout(layer(vectors, self.propagation @ vectors))
            parts.append(functional.normalize(functional.embedding(entities, vectors), dim=-1))
        return torch.cat(parts, -1)

    def link_loss(self, batch: Tensor) -> Tensor:
        """The loss for ranking each circRNA's linked disease above its unlinked one."""
        vectors = self(batch)
        circrnas, linked, unlinked = vectors
        margins = (circrnas * (linked - unlinked)).sum(1)
        return self.ranking_loss(margins, vectors.square().sum((0, 2)))

    def ranking_loss(self, margins: Tensor, squares: Tensor) -> Tensor:
        """The mean of ``softplus(-margin)``, and of the penalty on half of ``squares``."""
        return (functional.softplus(-margins) + self.model.penalty / 2 * squares).mean()

    @torch.no_grad()
    def attend(self) -> None:
        """Reweight each head's triples by the softmax of ``(t M) . tanh(h M + r)``."""
        logits = []
        for relation, (heads, tails), vector, matrix in zip(
            self.graph.relations, self._pairs, self.relations, self.matrices, strict=True
        ):
            queries = torch.tanh(self.entities[relation.heads] @ matrix + vector)
            keys = self.entities[relation.tails] @ matrix
            logits.append(queries.index_select(0, heads).mul_(keys.index_select(0, tails)).sum(1))
        shares = edge_softmax(torch.cat(logits), self._heads, self.graph.entities)
        self.propagation = self._triples.scaled(shares)

    def fit(self, view: TrainingView) -> tuple[Tensor, Tensor]:
        """Train, and return the circRNAs' and the diseases' vectors without dropout."""
        model, graph = self.model, self.graph
        self.to(self.device)
        on_links, on_triples = (Adam(self.parameters(), model.learning_rate) for _ in range(2))
        link_steps = len(graph.relations[0].pairs) // model.link_batch + 1
        triple_steps = model.triple_steps or len(graph.head) // model.triple_batch + 1

        def steps(_: int) -> Iterator[Step]:
            for _ in range(link_steps):
                links = graph.draw_links(model.link_batch, self.rng)
                yield on_links, self.link_loss(torch.tensor(links, device=self.device))
            for _ in range(triple_steps):
                triples = graph.draw_triples(model.triple_batch, self.rng)
                batch = torch.tensor(triples, device=self.device)
                ends = functional.embedding(batch[1:], self.entities)
                yield on_triples, self.triple_loss(batch[0], ends)
            if model.attention:
                self.attend()

        train(self, steps, model.epochs, Watch(view, prefix="embedding_"))
        vectors = self(torch.arange(graph.diseases.stop, device=self.device)).detach()
        keep_embeddings(view, vectors[graph.circrnas], vectors[graph.diseases])
        return vectors[graph.circrnas], vectors[graph.diseases]
