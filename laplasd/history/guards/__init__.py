"""Checks that stop a likely accident, or point it out, until a person has given a verdict."""
