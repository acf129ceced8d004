"""The fields that analyses add to terms, proteins and proteomes."""

import strawberry


@strawberry.type
class TermAnalyses:
    pass


@strawberry.type
class ProteinAnalyses:
    pass


@strawberry.type
class ProteomeAnalyses:
    pass
