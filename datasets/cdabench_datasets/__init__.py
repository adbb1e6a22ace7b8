"""The manifests of the registered datasets."""
