"""Stands for an installed binding. Like one, ctypes releases the GIL around each call."""

from ctypes import CDLL, byref, c_size_t, c_void_p, create_string_buffer

BYTES = 4096
CL_DEVICE_TYPE_DEFAULT = 1

opencl = CDLL("libOpenCL.so.1")
for function in opencl.clCreateContext, opencl.clCreateCommandQueueWithProperties, opencl.clCreateBuffer:
    function.restype = c_void_p
platform, device = c_void_p(), c_void_p()
opencl.clGetPlatformIDs(1, byref(platform), None)
opencl.clGetDeviceIDs(platform, c_size_t(CL_DEVICE_TYPE_DEFAULT), 1, byref(device), None)
context = c_void_p(opencl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(opencl.clCreateCommandQueueWithProperties(context, device, None, None))
buffer = c_void_p(opencl.clCreateBuffer(context, c_size_t(0), c_size_t(BYTES), None, None))
zeros = create_string_buffer(BYTES)


def write(size: int) -> None:
    assert opencl.clEnqueueWriteBuffer(queue, buffer, 1, c_size_t(0), c_size_t(size), zeros, 0, None, None) == 0
