"""The name, password and logins of whoever is signed in."""
