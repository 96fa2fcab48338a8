"""Calls to models: what a server accepts, retries and money."""
