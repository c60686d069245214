"""Installing Orven in a project and its clients, and handling the clients' hooks."""
