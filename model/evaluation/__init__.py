"""Scores predictions against a truth, by the rules of CAFA or of the DeepGOPlus paper."""
