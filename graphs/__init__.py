"""Compiled graphs, as `langgraph.json` names them."""
