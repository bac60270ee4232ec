"""How a run is shown: tables for any medium, and one HTML page."""
