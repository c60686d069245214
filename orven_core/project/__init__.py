"""The application object that every operation takes, and its services."""
