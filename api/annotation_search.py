"""Annotations of the whole store, by filter."""

import strawberry


@strawberry.type
class AnnotationQueries:
    pass
