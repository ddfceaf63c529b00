def spectrum() -> None:
    raise NotImplementedError
