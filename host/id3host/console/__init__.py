"""What every part shows the user: failures and progress."""
