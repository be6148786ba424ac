"""Derives the name tables of `redden port` from the headers of CUDA and of HIP."""
