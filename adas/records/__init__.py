"""The plain data that the rest of the package passes around and stores."""
