"""The HydroFuzzy window. It shows what the engine computes, and computes nothing itself."""
