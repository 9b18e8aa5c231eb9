"""What a study may take over from its folder."""

import json
from dataclasses import asdict
from typing import Any

from arfftools.data.dataset import Dataset
from arfftools.study.digests import values_digest
from arfftools.study.folder import Folder, Layout
from arfftools.study.settings import StudySettings
from arfftools.study.trials import Trial

LAYOUT = Layout("study", 1, Trial)


def claim(folder: Folder, data: Dataset, settings: StudySettings, trials: list[Trial]) -> None:
    digest, now = values_digest(data), _as_json(settings)
    if folder.trials:
        if folder.data.get("sha256") != digest:
            raise folder.refusal("of other data")
        folder.require_same(folder.settings | {"tolerance": settings.tolerance}, now)
    folder.start(
        {"relation": data.schema.relation, "rows": len(data), "sha256": digest}, now, trials
    )


def _as_json(settings: StudySettings) -> Any:
    return json.loads(json.dumps(asdict(settings)))
