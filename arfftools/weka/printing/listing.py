"""The table as text: for --list, for a class's -h, and for the manual."""

from arfftools.support.tables import paragraph
from arfftools.weka.table.catalogue import CLASSES
from arfftools.weka.table.scheme import Flag, FlagUse, WekaClass


def class_list() -> str:
    sections = []
    for family in dict.fromkeys(row.family for row in CLASSES):
        names = [f"  {row.full_name}" for row in CLASSES if row.family == family]
        sections.append("\n".join([f"{family.capitalize()}:", *names]))
    return "\n\n".join(sections)


def class_help(row: WekaClass) -> str:
    ours = row.instead.replace("\\", "") or row.step
    lines = [row.full_name, f"In arfftools: {ours}" if ours else ""]
    lines += [f"  {flag:28} {option}" for flag, option in translated(row)]
    lines += [
        paragraph(f"{title}: {' '.join(flags)}") for title, flags in _other_flags(row).items()
    ]
    lines.append("The general options, such as -t and -i, are Weka's: see docs/weka-commands.md.")
    return "\n".join(filter(None, lines)) + "\n"


def translated(row: WekaClass) -> list[tuple[str, str]]:
    """Pair each of Weka's options that is one of ours with that one."""
    pairs = []
    for flag in row.flags:
        pairs += [(f"{flag.name} {value}", ours) for value, ours in flag.values.items() if ours]
        if isinstance(flag.ours, str) or flag.becomes:
            pairs.append((flag.name, flag.becomes or str(flag.ours)))
    return pairs


def _other_flags(row: WekaClass) -> dict[str, list[str]]:
    """Group the flags that `translated` leaves, by what becomes of them."""
    groups: dict[str, list[str]] = {}
    for flag in row.flags:
        if title := _title(flag):
            groups.setdefault(title, []).append(flag.name)
    return groups


def _title(flag: Flag) -> str | None:
    if isinstance(flag.ours, str) or flag.values or flag.becomes:
        return None
    if flag.ours is FlagUse.READ or flag.holds:
        return "Also taken"
    return {
        FlagUse.NO_EFFECT: "Passed over",
        FlagUse.MODEL_TEXT: "Taken only with -o",
        FlagUse.DEFAULT_ONLY: "Taken only at the default",
    }[flag.ours]
