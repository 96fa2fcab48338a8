"""Ways to read and score a short answer. Feedback never gives the expected answer away."""
