"""Host tools for id3: files, boards, deployment, runs, export and pictures."""
