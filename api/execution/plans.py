"""An operation as a tree of fields, with its fragments merged and its constant arguments read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLIncludeDirective,
    GraphQLObjectType,
    GraphQLSkipDirective,
    InlineFragmentNode,
    ListValueNode,
    ObjectValueNode,
    OperationDefinitionNode,
    OperationType,
    SelectionNode,
    SelectionSetNode,
    ValueNode,
    VariableNode,
    get_argument_values,
    get_directive_values,
)
from graphql.execution.values import VariableValues

from protlore.api.execution.documents import Document
from protlore.api.execution.fields import Arguments, SchemaField
from protlore.api.resources import Access
from protlore.errors import InputError

Bound = dict["Step", Arguments | Exception]
"""The arguments of the steps that have variables, in one request."""

_STEP_BYTES = 300


@dataclass(slots=True, eq=False)
class Step:
    key: str
    field: SchemaField
    nodes: list[FieldNode]
    below: list["Step"] | None
    """None for a scalar or an enum."""
    arguments: Arguments | Exception
    """Unless it has variables."""
    shape: tuple[str, ...] | None = None
    """The fields below it, if they are only plain scalars of lasting objects."""


class Plan:
    """Serves all requests whose variables give @skip and @include the same values."""

    def __init__(
        self,
        document: Document,
        operation: OperationDefinitionNode,
        root: GraphQLObjectType,
        field_of: Callable[[GraphQLObjectType, str], SchemaField],
        variables: VariableValues,
    ) -> None:
        self.kind = operation.operation
        self.access = Access.LOOKUPS
        """What it needed when it last ran."""
        self.cost: float | None = None
        self.nbytes = document.nbytes
        self._fragments, self._field_of = document.fragments, field_of
        self._variable_steps: list[Step] = []
        self.steps = self._steps(root, [operation.selection_set], variables)
        self.needs_primary = self.kind is not OperationType.QUERY or any(
            step.field.metadata.get("primary") for step in self.steps
        )

    def bind(self, variables: VariableValues) -> Bound:
        return {s: _arguments(s.field, s.nodes[0], variables) for s in self._variable_steps}

    def _steps(
        self, parent: GraphQLObjectType, sets: Iterable[SelectionSetNode], variables: VariableValues
    ) -> list[Step]:
        merged: dict[str, list[FieldNode]] = {}
        spread: set[str] = set()

        # The schema has no unions or interfaces, so a valid fragment always applies.
        def collect(selections: SelectionSetNode) -> None:
            for node in selections.selections:
                if node.directives and not _included(node, variables):
                    continue
                if isinstance(node, FieldNode):
                    merged.setdefault((node.alias or node.name).value, []).append(node)
                elif isinstance(node, InlineFragmentNode):
                    collect(node.selection_set)
                elif isinstance(node, FragmentSpreadNode) and node.name.value not in spread:
                    spread.add(node.name.value)
                    collect(self._fragments[node.name.value].selection_set)

        for selections in sets:
            collect(selections)
        return [self._step(parent, key, nodes, variables) for key, nodes in merged.items()]

    def _step(
        self, parent: GraphQLObjectType, key: str, nodes: list[FieldNode], variables: VariableValues
    ) -> Step:
        field = self._field_of(parent, nodes[0].name.value)
        sets = [node.selection_set for node in nodes if node.selection_set]
        below = self._steps(field.type, sets, variables) if sets else None
        step = Step(key, field, nodes, below, {})
        if below and all(map(_is_fixed, below)):
            step.shape = tuple(own.field.name for own in below)
        self.nbytes += _STEP_BYTES
        if any(_has_variable(argument.value) for argument in nodes[0].arguments or ()):
            self._variable_steps.append(step)
        elif field.definition.args:
            step.arguments = _arguments(field, nodes[0], None)
        return step


def _is_fixed(step: Step) -> bool:
    field = step.field
    is_plain = field.read is not None and step.below is None and not step.nodes[0].alias
    return field.is_lasting and is_plain


def _included(node: SelectionNode, variables: VariableValues) -> bool:
    own: Any = node
    skip = get_directive_values(GraphQLSkipDirective, own, variables)
    include = get_directive_values(GraphQLIncludeDirective, own, variables)
    return not (skip and skip["if"]) and not (include and not include["if"])


def _has_variable(value: ValueNode) -> bool:
    if isinstance(value, ListValueNode):
        return any(map(_has_variable, value.values))
    if isinstance(value, ObjectValueNode):
        return any(_has_variable(field.value) for field in value.fields)
    return isinstance(value, VariableNode)


def _arguments(
    field: SchemaField, node: FieldNode, variables: VariableValues | None
) -> Arguments | Exception:
    try:
        given = get_argument_values(field.definition, node, variables)
    except GraphQLError as error:
        return error
    for name, value in given.items():
        if _has_nul(value):
            return InputError(f"`{name}` holds a NUL character.")
    return field.convert(given)


def _has_nul(value: object) -> bool:
    if isinstance(value, str):
        return "\0" in value
    if isinstance(value, list) and set(map(type, value)) == {str}:
        return "\0" in "".join(value)
    if isinstance(value, list | dict):
        return any(map(_has_nul, value.values() if isinstance(value, dict) else value))
    return False
