"""Whether two names of a topic are the same one."""


def forms(name: str) -> list[str]:
    """The name, and then its possible singulars: a category is called "Loops" where the map has "loop"."""
    folded = name.casefold()
    # An abbreviation such as HTTPS is no plural.
    if name.isupper() or len(folded) < 4:
        return [folded]
    endings = ("s", ""), ("es", ""), ("ies", "y")
    return [
        folded,
        *(folded.removesuffix(plural) + singular for plural, singular in endings if folded.endswith(plural)),
    ]
