"""Tables, leaderboards and figures."""
