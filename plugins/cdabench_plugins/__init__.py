"""The models that ship with cdabench. They use its public API, like any other plugin."""
