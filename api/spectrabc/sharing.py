def compare() -> None:
    raise NotImplementedError


def export() -> None:
    raise NotImplementedError
