"""What a request for spectra means, apart from the store and the workers.

The command runs these steps in its own process. A server runs them as the job in `spectra`.
"""
