"""Results as lines of a table."""

_COLUMNS = "{:<46}{:>8}{:>8}{:>8}{:>7}  {:<16}{:>10}{:>9}{:>8}{:>10}{:>10}"
HEADER = _COLUMNS.format(
    *("case", "edges", "seconds", "CPU s", "MB", "baseline", "seconds", "MB", "ratio"),
    *("ESS/CPU s", "baseline"),
)


def ratio(line):
    """How many times longer the baseline takes."""
    return line["baseline"]["seconds"] / line["seconds"]


def row(line):
    if line["status"] != "ok":
        return f"{line['case']:<46}{line['status']}: {line.get('error') or line['limit']}"
    edges = f"{line['file_edges']:,}" if line["file_edges"] else ""
    ours = _number(line["seconds"]), _number(line["cpu_seconds"]), _megabytes(line)
    theirs = [""] * 4
    if baseline := line["baseline"]:
        seconds = _number(baseline["seconds"])
        theirs = baseline["name"], seconds, _megabytes(baseline), _number(ratio(line))
    rates = [
        _number(line["ess"] / side["cpu_seconds"]) if side and "ess" in line else ""
        for side in (line, baseline)
    ]
    return _COLUMNS.format(line["case"], edges, *ours, *theirs, *rates).rstrip()


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _megabytes(side):
    return f"{side['peak_bytes'] / 1e6:,.0f}"
