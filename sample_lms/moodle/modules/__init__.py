"""A module or package for each kind of activity. `app.MODULES` lists them."""
