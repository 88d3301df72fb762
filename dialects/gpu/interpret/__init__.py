"""Running gpu ops on the host, with checks for data races between threads and with streams."""

from dialects.gpu.interpret import collectives as collectives, host as host, kernels as kernels
