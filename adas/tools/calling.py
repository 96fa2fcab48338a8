"""Goes once the search uses Harness.describe_api."""

from adas.tools.tool import Tool


def describe(tool: Tool) -> str:
    return tool.description
