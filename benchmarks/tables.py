"""The results as Markdown tables, printed and saved a row at a time."""

import json

HEADERS = {
    "speed": ("Job", "Ours", "Rival", "The rival's", "Faster by", "Target"),
    "floors": ("Job", "Ours", "Bare", "Times the bare"),
    "growth": ("Command", "190 MB", "2.1 GB", "Time for 10 times the rows", "Target"),
    "learners": ("Step and data", "Small", "Ten times the size", "Time", "Target"),
    "memory": ("Command", "Data", "Ours", "Target"),
    "trouble": ("Job", "What went wrong"),
}


class Tables:
    """Rows are kept by job, so a job that is run again replaces its own and leaves the others."""

    def __init__(self, folder, jobs, caveats):
        self._saved, self.page = folder / "results.json", folder / "results.md"
        earlier = json.loads(self._saved.read_text()) if self._saved.exists() else {}
        self._rows = {job: earlier.get(job, []) for job in jobs}
        self._caveats = caveats

    def start(self, job):
        self._current = self._rows[job] = []

    def add(self, table, *cells):
        line = _line(cells)
        print(line, flush=True)
        self._current.append([table, line])
        self._saved.write_text(json.dumps(self._rows, indent=1))
        self.page.write_text(str(self), "utf-8")

    def __str__(self):
        parts = [self._caveats] if self._caveats else []
        for table, header in HEADERS.items():
            lines = [line for rows in self._rows.values() for of, line in rows if of == table]
            if lines:
                parts.append("\n".join([_line(header), _line(["---"] * len(header)), *lines, ""]))
        return "\n".join(parts)


def _line(cells):
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"
