"""The Profile page: the name, password and logins of whoever is signed in."""
