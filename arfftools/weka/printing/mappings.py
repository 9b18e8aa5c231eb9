"""How InputMappedClassifier reports the attributes that it matched."""

from collections.abc import Sequence

from arfftools.data.core.schema import Attribute, Schema

# Each attribute of the model's header, with the index of its match in the new one.
Matches = Sequence[tuple[Attribute, int | None]]


def mappings_text(matches: Matches, given: Schema) -> str:
    width = max(16, max(len(wanted.name) for wanted, _ in matches) + 12)
    lines = [
        "Attribute mappings:\n",
        f"{'Model attributes':{width}}\t    Incoming attributes",
        f"{'-' * width}\t    {'-' * 16}",
    ]
    for wanted, source in matches:
        if source is None:
            incoming = "- missing (no match)"
        elif given.attributes[source].kind != wanted.kind:
            incoming = f"{source + 1} missing (type mis-match)"
        else:
            incoming = f"{source + 1} {_described(given.attributes[source])}"
        lines.append(f"{_described(wanted):{width}}\t--> {incoming}")
    return "\n".join(lines) + "\n"


def label_count_remarks(matches: Matches, given: Schema) -> str:
    """Write what Weka prints on stdout, even with -M, where the numbers of labels differ."""
    text = ""
    for wanted, source in matches:
        if source is None:
            continue
        incoming = given.attributes[source]
        if incoming.kind == wanted.kind and len(incoming.labels) != len(wanted.labels):
            text += (
                f"[InputMappedClassifier] Warning: incoming nominal attribute {incoming.name} does "
                f"not have the same number of values as model attribute {wanted.name}\n"
            )
    return text


def _described(attribute: Attribute) -> str:
    return f"({'numeric' if attribute.kind == 'date' else attribute.kind}) {attribute.name}"
