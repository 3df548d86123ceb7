// Calls OpenCL through its C++ binding, and throws across such a call. See site-subject.h for the sizes of writes.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <dlfcn.h>

namespace imaging {
struct Uploader {
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  cl::Buffer buffer{CL_MEM_READ_WRITE, 4096};
  char zeros[4096] = {};

  __attribute__((noinline)) void send(size_t offset) {
    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, __LINE__, zeros);
  }
};
} // namespace imaging

int main() {
  void *before = dlsym(RTLD_DEFAULT, "_Unwind_RaiseException");
  imaging::Uploader uploader;
  uploader.send(0);
  if (dlsym(RTLD_DEFAULT, "_Unwind_RaiseException") != before || dlsym(RTLD_DEFAULT, "unw_backtrace"))
    return 1;
  try {
    uploader.send(sizeof uploader.zeros);
  } catch (const cl::Error &) {
    return 0;
  }
  return 2;
}
