"""Neural learners, and the one engine that trains them on a CPU or on CUDA.

A network is an encoder, which turns a sample into a vector, and a halving MLP on that vector. The models of
one call train as a *stack*: every tensor has a leading member axis along which nothing is ever shared.

K: members. B: samples in a batch. T: tokens in a batch. D: a token's width. H: heads. L: a sample's tokens.
Members that are short along any axis are padded with zeros at its end.
"""
