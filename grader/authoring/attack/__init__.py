"""Mutation testing of a problem's cases: do they pass wrong code, or fail right code?

- A *mutant* is the reference with one deliberate change (`mutants`). A case that it fails *kills*
  it. It is a *survivor* if the cases do not kill it.
  Some mutants, such as one that returns its input, must never survive (`required`).
- A *probe* is an extra input, made by perturbing a case (`probes`). It is *fair* if all right
  solutions must agree on it (`fairness`).
- A *coverage gap* is a fair probe that a survivor clearly fails.
- An *equivalent variant* is the reference with its arithmetic done in another valid way. It shows
  whether the tolerance is too tight (`equivalent_variants`).

All of this runs in the judge. `trials` sends the mutants and variants to a child, and `budget`
limits how many run. Start reading at `surviving_mutants.py`.
"""
