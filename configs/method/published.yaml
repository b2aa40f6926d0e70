# @package _global_
# Each paper's own choices, to reproduce its tables. They are the values in the other groups' files.
method: published
