"""The schema's fields in the form that plans use: how to call each, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import strawberry
from graphql import (
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    get_named_type,
    get_nullable_type,
)
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.arguments import convert_argument
from strawberry.types.field import StrawberryField

Arguments = dict[str, Any]
Resolver = Callable[[Any, Any, Arguments], Any]
"""Takes the parent, the `info` and the arguments."""


@dataclass(slots=True)
class SchemaField:
    """It has `read` if its value is there for the taking, and else `resolve`."""

    name: str
    definition: GraphQLField
    type: Any
    """Without its lists and its marks for non-null."""
    required: tuple[bool, ...]
    """Whether null is forbidden for the value, then for its items, then for theirs."""
    metadata: Mapping[str, int]
    is_lasting: bool
    """Whether its parent's class says, by `lasting`, that its objects are shared and unchanging."""
    read: Callable[[Any], Any] | None = None
    resolve: Resolver | None = None
    convert: Callable[[Arguments], Arguments] = dict
    """From GraphQL's arguments to the resolver's."""


def schema_field(schema: strawberry.Schema, parent: GraphQLObjectType, name: str) -> SchemaField:
    definition = schema._schema.get_field(parent, name)
    assert definition
    own: StrawberryField | None = definition.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    parent_class = getattr(
        parent.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF), "origin", None
    )
    field = SchemaField(
        f"{parent.name}.{name}",
        definition,
        get_named_type(definition.type),
        _required(definition.type),
        own.metadata if own else {},
        getattr(parent_class, "lasting", False),
    )
    if name == "__typename":
        field.read = lambda source: parent.name
    elif own is None:  # Introspection is graphql-core's.
        resolve: Any = definition.resolve
        names = {name: argument.out_name or name for name, argument in definition.args.items()}
        field.resolve = lambda source, info, arguments: resolve(source, info, **arguments)
        field.convert = lambda given: {names.get(name, name): given[name] for name in given}
    elif own.base_resolver is None:
        field.read = attrgetter(own.python_name)
    else:
        field.resolve, field.convert = _resolver(own), _converter(schema, own, definition)
    return field


def _required(type_: Any) -> tuple[bool, ...]:
    inner = get_nullable_type(type_)
    below = _required(inner.of_type) if isinstance(inner, GraphQLList) else ()
    return isinstance(type_, GraphQLNonNull), *below


def _resolver(field: StrawberryField) -> Resolver:
    resolver = field.base_resolver
    assert resolver
    assert resolver.self_parameter, "A resolver is a method."
    assert not field.extensions, "Field extensions would not be run."
    function: Any = resolver.wrapped_func
    if resolver.info_parameter:
        return lambda source, info, arguments: function(source, info=info, **arguments)
    return lambda source, info, arguments: function(source, **arguments)


def _converter(
    schema: strawberry.Schema, field: StrawberryField, definition: GraphQLField
) -> Callable[[Arguments], Arguments]:
    config, scalars = schema.config, schema.schema_converter.scalar_registry
    arguments = {config.name_converter.from_argument(own): own for own in field.arguments}
    names = {name: argument.python_name for name, argument in arguments.items()}
    inputs = {
        name: argument.type
        for name, argument in arguments.items()
        if isinstance(get_named_type(definition.args[name].type), GraphQLInputObjectType)
    }

    def convert(given: Arguments) -> Arguments:
        return {
            names[name]: convert_argument(value, inputs[name], scalars, config)
            if name in inputs
            else value
            for name, value in given.items()
        }

    return convert
