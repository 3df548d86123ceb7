#include "cure/layer/batch/kernel.h"

#include <string.h>

G_STATIC_ASSERT(ITEMS_PER_RUN == 32);

static const char *const source =
    "kernel void riffle_scatter(global uchar *to, global const uint4 *table, global const uchar *from, uint first) {\n"
    "  uint4 run = table[first + get_global_id(0) / 32];\n"
    "  for (uint i = get_global_id(0) % 32; i < run.w; i += 32)\n"
    "    to[upsample(run.y, run.x) + i] = from[run.z + i];\n"
    "}\n";

/* The same in NVIDIA's assembly language. Until that driver has cached it, the source takes 60 to 300 ms to build,
 * which is more than ten thousand small writes do. This takes 15 ms. The driver gives the global offset in %envreg3. */
static const char *const assembly = ".version 6.0\n"
                                    ".target sm_50, texmode_independent\n"
                                    ".address_size 64\n"
                                    ".entry riffle_scatter(.param .u64 .ptr .global .align 1 riffle_scatter_param_0,\n"
                                    "                      .param .u64 .ptr .global .align 16 riffle_scatter_param_1,\n"
                                    "                      .param .u64 .ptr .global .align 1 riffle_scatter_param_2,\n"
                                    "                      .param .u32 riffle_scatter_param_3) {\n"
                                    "  .reg .pred %is_done;\n"
                                    "  .reg .b32 %item, %group, %size, %start, %row, %i, %byte;\n"
                                    "  .reg .b32 %low, %high, %place, %length;\n"
                                    "  .reg .b64 %to, %table, %from, %offset, %address;\n"
                                    "  ld.param.u64 %to, [riffle_scatter_param_0];\n"
                                    "  ld.param.u64 %table, [riffle_scatter_param_1];\n"
                                    "  ld.param.u64 %from, [riffle_scatter_param_2];\n"
                                    "  ld.param.u32 %start, [riffle_scatter_param_3];\n"
                                    "  mov.u32 %group, %ctaid.x;\n"
                                    "  mov.u32 %size, %ntid.x;\n"
                                    "  mov.u32 %item, %tid.x;\n"
                                    "  mad.lo.u32 %item, %group, %size, %item;\n"
                                    "  mov.b32 %i, %envreg3;\n"
                                    "  add.u32 %item, %item, %i;\n"
                                    "  shr.u32 %row, %item, 5;\n"
                                    "  add.u32 %row, %row, %start;\n"
                                    "  mad.wide.u32 %address, %row, 16, %table;\n"
                                    "  ld.global.v4.u32 {%low, %high, %place, %length}, [%address];\n"
                                    "  mov.b64 %offset, {%low, %high};\n"
                                    "  add.u64 %to, %to, %offset;\n"
                                    "  mad.wide.u32 %from, %place, 1, %from;\n"
                                    "  and.b32 %i, %item, 31;\n"
                                    "next_byte:\n"
                                    "  setp.ge.u32 %is_done, %i, %length;\n"
                                    "  @%is_done ret;\n"
                                    "  mad.wide.u32 %address, %i, 1, %from;\n"
                                    "  ld.global.u8 %byte, [%address];\n"
                                    "  mad.wide.u32 %address, %i, 1, %to;\n"
                                    "  st.global.u8 [%address], %byte;\n"
                                    "  add.u32 %i, %i, 32;\n"
                                    "  bra next_byte;\n"
                                    "}\n";

static cl_program build(cl_program program, const QueueDevice *device) {
  if (!program || next.clBuildProgram(program, 1, &device->id, "", NULL, NULL) == CL_SUCCESS)
    return program;
  next.clReleaseProgram(program);
  return NULL;
}

static cl_program build_assembly(const QueueDevice *device) {
  const unsigned char *binary = (const unsigned char *)assembly;
  size_t bytes = strlen(assembly) + 1;
  return build(next.clCreateProgramWithBinary(device->context, 1, &device->id, &bytes, &binary, NULL, NULL), device);
}

cl_program scatter_program_new(const QueueDevice *device) {
  cl_program program = device->is_nvidia ? build_assembly(device) : NULL;
  const char *text = source;
  return program ? program : build(next.clCreateProgramWithSource(device->context, 1, &text, NULL, NULL), device);
}
