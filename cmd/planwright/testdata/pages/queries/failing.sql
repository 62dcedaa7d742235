SELECT "<img src=/loaded>" FROM small
