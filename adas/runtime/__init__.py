"""What a design sees. Standard library only: it runs in the sandbox and in exported files."""
