"""Recognising what must stay out of a frozen spec, a manifest and a script."""

import re


def uri_holds_a_credential(text: str) -> bool:
    """A URI carries one before its host or in its query."""
    return re.search(r"://.*[@?]", text, re.DOTALL) is not None


def names_a_credential(variable: str) -> bool:
    return re.search(r"(SECRET|PASSWORD|TOKEN|ACCESS_KEY|API_KEY)$", variable.upper()) is not None
