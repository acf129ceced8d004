"""INGA 2.0 (Piovesan and Tosatto, Nucleic Acids Research 2019)."""
