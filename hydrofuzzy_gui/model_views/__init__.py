"""The widgets that show the interactive views of a model."""
