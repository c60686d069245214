"""The reference graph, resolved on demand from the links that the index stores."""
