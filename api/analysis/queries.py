"""The analyses' root fields."""

import strawberry

from protlore.api.analysis.enrichment import EnrichmentQueries
from protlore.api.analysis.graph import GraphQueries
from protlore.api.analysis.search import SearchQueries
from protlore.api.analysis.similarity import SimilarityQueries
from protlore.api.analysis.slims import SlimQueries


@strawberry.type
class AnalysisQueries(
    SearchQueries, GraphQueries, SlimQueries, EnrichmentQueries, SimilarityQueries
):
    pass
