"""What every layer needs: errors, the memory guard, steps, numbers as keys, and safe files."""
