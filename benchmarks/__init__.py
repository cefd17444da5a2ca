"""Speed and memory targets, each measured beside a peer or a ceiling in the same run."""
