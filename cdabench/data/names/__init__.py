"""Telling when two names mean one circRNA or one disease."""
