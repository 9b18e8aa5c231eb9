"""What ``info`` says of a saved filter or model."""

from typing import Any

from arfftools.data.schema import role_of
from arfftools.formats import files
from arfftools.recipes.loading import load_steps
from arfftools.recipes.pipeline import classifier_of


def describe_saved(source: files.Location) -> dict[str, Any]:
    pipeline = load_steps(source, "filter or model")
    schema, model = pipeline.input_schema_, classifier_of(pipeline)
    return {
        "kind": "model" if model else "filter",
        "recipe": str(pipeline),
        "relation": schema.relation,
        "train_rows": model.training_rows_ if model else None,
        "holds_training_rows": any(hasattr(step, "rows_") for step in pipeline.steps),
        "attributes": [
            {"name": a.name, "type": a.kind, "labels": list(a.labels), "role": role_of(schema, c)}
            for c, a in enumerate(schema.attributes)
        ],
        "class": schema.class_attribute.name if schema.class_attribute else None,
        "labels": list(model.labels_) if model else None,
    }
