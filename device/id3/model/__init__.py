"""What can be done with a trained model: read, print, explain, prune, save and compile it."""
