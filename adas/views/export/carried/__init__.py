"""The code that only exports run. Each takes the definitions that its design needs, and no more.

It may use `openai`, the standard library, and any of our definitions that need nothing else.
"""
