"""The local server: one to a data folder, in the foreground or the background."""

from scoutgate.model.loading import defer_package

# These would load a command line and process supervisors, and an HTTP server and client.
defer_package("uvicorn")
defer_package("prometheus_client")
