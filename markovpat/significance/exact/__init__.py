"""The law of a pattern's count, computed on the product of its automaton and a Markov chain."""
