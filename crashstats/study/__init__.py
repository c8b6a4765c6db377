"""Study files, and the frames that each kind of study computes."""
