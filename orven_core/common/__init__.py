"""Infrastructure that every layer uses: settings, paths, requests, caches and processes."""
