"""Writing FASTA."""

WIDTH = 60


def format_entry(name: str, letters: str | bytes, description: str = "") -> str:
    header = f">{name} {description}" if description else f">{name}"
    return f"{header}\n{wrap(letters)}"


def wrap(letters: str | bytes) -> str:
    text = letters if isinstance(letters, str) else letters.decode()
    return "".join([f"{text[start : start + WIDTH]}\n" for start in range(0, len(text), WIDTH)])
