"""What a declaration is made of: shape rules, option types and operand domains."""
