"""Queries that compute something from many terms or proteins."""

import strawberry

from protlore.api.analysis.graph import GraphQueries
from protlore.api.analysis.search import SearchQueries


@strawberry.type
class AnalysisQueries(SearchQueries, GraphQueries):
    pass
