"""The kinds of change, a file each. Their prompts are in prompts/meta/changes/."""
