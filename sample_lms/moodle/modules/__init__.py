"""One file for each kind of activity. `app.MODULES` lists them."""
