"""Device memory through the driver's interface, so that Triton can be run without PyTorch."""

import ctypes

import numpy as np

_driver = ctypes.CDLL("libcuda.so.1")


def _call(name, *arguments):
    if status := getattr(_driver, name)(*arguments):
        raise RuntimeError(f"{name} gave the status {status}")


def open_device():
    context = ctypes.c_void_p()
    _call("cuInit", 0)
    _call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    _call("cuCtxSetCurrent", context)


class DeviceArray:
    """A copy of a NumPy array. Triton takes anything with a `dtype` and a `data_ptr` for a tensor."""

    def __init__(self, array):
        array = np.ascontiguousarray(array)
        self.shape, self.dtype = array.shape, array.dtype
        self._address, self._bytes = ctypes.c_uint64(), ctypes.c_size_t(array.nbytes)
        _call("cuMemAlloc_v2", ctypes.byref(self._address), self._bytes)
        _call("cuMemcpyHtoD_v2", self._address, array.ctypes, self._bytes)

    def data_ptr(self):
        return self._address.value

    def get(self):
        array = np.empty(self.shape, self.dtype)
        _call("cuMemcpyDtoH_v2", array.ctypes, self._address, self._bytes)
        return array
