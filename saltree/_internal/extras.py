"""What to say when an optional dependency is missing."""


def missing_extra(step: str, packages: str, extra: str) -> str:
    return (
        f"{step} needs {packages}; install saltree's extra {extra}, "
        f'as with pip install ".[{extra}]" in its folder'
    )
