census: dict[str, int]
