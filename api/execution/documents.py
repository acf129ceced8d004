"""Reads a query's text into a document that is valid and within the limits."""

from dataclasses import dataclass

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    MaxIntrospectionDepthRule,
    OperationDefinitionNode,
    SelectionSetNode,
    VariableNode,
    parse,
    specified_rules,
    validate,
)

from protlore import limits
from protlore.errors import LimitError

# Introspection has the limits of any other query.
_RULES = [rule for rule in specified_rules if rule is not MaxIntrospectionDepthRule]
_BYTES_PER_CHARACTER = 100


class RequestError(Exception):
    """The operation cannot be started."""

    def __init__(self, *errors: Exception) -> None:
        self.errors = errors


@dataclass(eq=False)
class Document:
    tree: DocumentNode
    fragments: dict[str, FragmentDefinitionNode]
    switches: tuple[str, ...]
    """The variables of @skip and @include."""
    fields: int
    """With its fragments written out."""
    nbytes: int


def read_document(schema: GraphQLSchema, query: str) -> Document:
    if len(query) > limits.QUERY_CHARACTERS:
        raise LimitError(
            f"A query may have {limits.QUERY_CHARACTERS:,} characters. "
            "Send sequences and long lists as variables."
        )
    try:
        tree = parse(query, max_tokens=limits.QUERY_TOKENS)
        outline = _Outline(tree)
        errors = validate(schema, tree, _RULES, max_errors=limits.REPLY_ERRORS)
    except RecursionError:
        raise GraphQLError("The query is nested too deeply.") from None
    if errors:
        raise RequestError(*errors)
    size = len(query) * _BYTES_PER_CHARACTER
    return Document(tree, outline.fragments, tuple(outline.switches), outline.fields, size)


class _Outline:
    """Walks the operations with their fragments written out, and stops at the first limit.

    It comes before validation, which takes longer.
    """

    def __init__(self, tree: DocumentNode) -> None:
        self.fragments = {
            own.name.value: own
            for own in tree.definitions
            if isinstance(own, FragmentDefinitionNode)
        }
        self.switches: set[str] = set()
        self._aliases: set[int] = set()
        self.fields = 0
        for definition in tree.definitions:
            if isinstance(definition, OperationDefinitionNode):
                self._walk(definition.selection_set, 1, ())

    def _walk(self, selections: SelectionSetNode, depth: int, inside: tuple[str, ...]) -> None:
        self.fields += len(selections.selections)
        if depth > limits.QUERY_DEPTH:
            raise GraphQLError(f"A query's depth may be {limits.QUERY_DEPTH} at most.", selections)
        if self.fields > limits.QUERY_FIELDS:
            raise GraphQLError(
                f"A query may have {limits.QUERY_FIELDS:,} fields, with its fragments written out."
            )
        for node in selections.selections:
            for directive in node.directives or ():
                values = (argument.value for argument in directive.arguments or ())
                self.switches.update(v.name.value for v in values if isinstance(v, VariableNode))
            if isinstance(node, FieldNode):
                if node.alias:
                    self._aliases.add(id(node))
                    if len(self._aliases) > limits.QUERY_ALIASES:
                        raise GraphQLError(f"A query may have {limits.QUERY_ALIASES:,} aliases.")
                if node.selection_set:
                    self._walk(node.selection_set, depth + 1, inside)
            elif isinstance(node, InlineFragmentNode):
                self._walk(node.selection_set, depth, inside)
            elif isinstance(node, FragmentSpreadNode):
                name = node.name.value  # Validation reports one that is unknown, or in a cycle.
                if name in self.fragments and name not in inside:
                    self._walk(self.fragments[name].selection_set, depth, (*inside, name))
