"""What a case is: its data, its ops, and the shapes and dtypes that follow from them."""
