"""JSON Schema validation that fetches nothing, and matches patterns under a time limit."""

import json
import math
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import attrs
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]
from referencing import Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from feedback_lab.checks.patterns import compile_pattern, search
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject

Errors = Iterator[ValidationError]
# jsonschema builds its validator classes at run time, and their stubs lack the methods that keywords use.
Validator = Any


def validator_for(schema: object) -> Validator:
    """Raises InputError for a schema that is malformed or points outside itself."""
    return _validator(json.dumps(schema))


def schema_faults(schema: Any, instance: Any, most: int) -> list[str]:
    try:
        errors = list(islice(_of_nearest_members(validator_for(schema).iter_errors(instance)), most))
    except EpisodeError:
        raise
    except Exception as error:  # A $ref can loop, or lead to an object that was never checked as a schema.
        raise EpisodeError(f"the JSON schema could not be applied: {type(error).__name__}.") from None
    # A message opens with the whole offending value, which could crowd out what is wrong with it.
    return [
        f"{error.json_path}: {error.message.replace(repr(error.instance), shown(error.instance), 1)}"
        for error in errors
    ]


def _of_nearest_members(errors: Iterable[ValidationError]) -> Errors:
    """For `anyOf` and `oneOf`, the faults under the member that the answer meant, if one is nearer than the rest."""
    for error in errors:
        members: dict[object, list[ValidationError]] = {}
        for inner in error.context or ():
            members.setdefault(inner.relative_schema_path[0] if inner.relative_schema_path else None, []).append(inner)
        possible = sorted((faults for faults in members.values() if not any(map(_rules_out, faults))), key=len)
        if possible and (len(possible) == 1 or len(possible[0]) < len(possible[1])):
            yield from _of_nearest_members(possible[0])
        else:
            yield error


def _rules_out(error: ValidationError) -> bool:
    """The value is of another type than the member, or has another tag."""
    if not error.relative_path:
        return error.validator in ("type", None)
    tags: Any = error.validator_value
    return len(error.relative_path) == 1 and (
        error.validator == "const" or (error.validator == "enum" and len(tags) == 1)
    )


@lru_cache(maxsize=1024)
def _validator(source: str) -> Validator:
    schema = json.loads(source)
    if not isinstance(schema.get("$schema", ""), str):
        raise InputError("is not a valid schema: $schema must be text.")
    try:
        draft: Validator = validators.validator_for(schema, default=Draft202012Validator)
        draft.check_schema(schema, format_checker=_PATTERNS)
        resource = Resource.from_contents(schema, default_specification=DRAFT202012)
        _check_parts(resource, REGISTRY.resolver_with_root(resource), draft)
    except SchemaError as error:
        reason = str(error.cause or f"{error.message[:200]}.")
        raise InputError(f"is not a valid schema at {error.json_path}: {reason}") from None
    except (RecursionError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"is not a valid schema: {error}.") from None
    if not schema.keys() & draft.VALIDATORS.keys() - {"format"}:
        raise InputError('has no keyword such as "type" or "required", so any JSON would pass. Add one.')
    if '"patternProperties"' in source and '"unevaluatedProperties"' in source:
        raise InputError(
            "joins patternProperties with unevaluatedProperties, whose matching has no time limit. "
            "Use additionalProperties."
        )
    # A registry of its own stops jsonschema from downloading what a $ref names.
    return _timed(draft)(schema, registry=REGISTRY)


def _check_parts(resource: Resource[object], resolver: Any, draft: Validator) -> None:
    part = resource.contents if isinstance(resource.contents, dict) else {}
    for reference in (part[key] for key in ("$ref", "$dynamicRef") if key in part):
        try:
            target = resolver.lookup(reference).contents
        except Unresolvable:
            target = None
        if not isinstance(target, dict | bool):
            raise InputError(
                f"refers to {shown(reference)}, which is no schema inside it. Nothing is downloaded: "
                'copy that part into "$defs".'
            )
    if "dependencies" in part and "dependencies" not in draft.VALIDATORS:
        raise InputError(
            'has "dependencies", which drafts after 7 ignore. Write "dependentRequired" or "dependentSchemas".'
        )
    # JSON Schema ignores a keyword that it does not know, so a typo would let wrong answers pass.
    for key in sorted(part.keys() - Draft202012Validator.VALIDATORS.keys()):
        if nearest := get_close_matches(key, Draft202012Validator.VALIDATORS, n=1, cutoff=0.8):
            raise InputError(f"has the unknown keyword {shown(key)}. Did you mean {nearest[0]!r}?")
    for pattern in part.get("patternProperties", ()):
        compile_pattern(pattern)
    for inner in resource.subresources():
        _check_parts(inner, resolver.in_subresource(inner), draft)


_PATTERNS = FormatChecker(formats=())


@_PATTERNS.checks("regex", raises=InputError)
def _is_pattern(value: object) -> bool:
    return not isinstance(value, str) or bool(compile_pattern(value))


@cache
def _timed(draft: Validator) -> Validator:
    keywords = {
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
    }
    keywords = {name: _or_null(keyword) for name, keyword in (draft.VALIDATORS | keywords).items()}
    timed = validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
    # jsonschema's own evolve() goes back to the stock class at any part that names a "$schema".
    timed.evolve = attrs.evolve
    return timed


def _or_null(keyword: Any) -> Any:
    """OpenAPI 3.0 and Gemini allow null with `nullable`, which JSON Schema would ignore."""
    return lambda validator, value, instance, schema: (
        () if instance is None and schema.get("nullable") is True else keyword(validator, value, instance, schema)
    )


def _multiple_of(validator: Validator, step: float, instance: object, schema: object) -> Errors:
    # As decimals, since in binary 19.99 is no multiple of 0.01.
    if validator.is_type(instance, "number") and (
        instance in (math.inf, -math.inf) or Fraction(str(instance)) % Fraction(str(step))
    ):
        yield ValidationError(f"{instance!r} is not a multiple of {step}")


def _pattern(validator: Validator, pattern: str, instance: object, schema: object) -> Errors:
    if isinstance(instance, str) and not search(pattern, instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _pattern_properties(validator: Validator, patterns: JsonObject, instance: object, schema: object) -> Errors:
    for key, item in instance.items() if isinstance(instance, dict) else ():
        for pattern, part in patterns.items():
            if search(pattern, key):
                yield from validator.descend(item, part, path=key, schema_path=pattern)


def _additional_properties(validator: Validator, part: object, instance: object, schema: JsonObject) -> Errors:
    named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key, item in instance.items() if isinstance(instance, dict) else ():
        if key in named or any(search(pattern, key) for pattern in patterns):
            continue
        if part is False:
            yield ValidationError(f"the property {shown(key)} is not allowed")
        else:
            yield from validator.descend(item, part, path=key)
