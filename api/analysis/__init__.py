"""Queries that compute something from many terms or proteins."""

import strawberry


@strawberry.type
class AnalysisQueries:
    pass
