"""The project, and the file that it is saved in."""
