"""What a reader of a ranking must know about it, in sentences."""

from resweep.analysis.results import Results

MOST_NAMES = 5


def caveats(results: Results) -> list[str]:
    lines = []
    if results.has_rivals:
        left_out = {name: own for name, own in results.losses.left_out.items() if own}
        settings = list(dict.fromkeys(each for own in left_out.values() for each in own))
        if settings:
            more = len(settings) - MOST_NAMES
            names = "; ".join(settings[:MOST_NAMES]) + f"; and {more:,} more" * (more > 0)
            start = (
                "The ranking leaves out the settings in which not every agent has a score"
                if results.losses.shared
                else "There is no ranking, as no setting has a score for every agent"
            )
            lines.append(f"{start}: {names}.")
        if results.comparisons["unpaired_runs"].sum():
            lines.append(
                "The agents differ in their runs or seeds. Every run counts; those that share "
                "no seed and number with the other agent's are compared unpaired."
            )
    if results.lacks_worst_returns:
        lines.append(
            "Some cells have no worst return on record. Their scaled regret and threshold rest on "
            "another cell's or, failing that, on the lowest return seen in the setting."
        )
    return lines
