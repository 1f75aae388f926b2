"""An AsyncAPI 3 document of the topics in the registry."""
