SELECT v FROM large
