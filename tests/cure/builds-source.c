/* Which sources and options the cure `builds` takes to be self-contained. */
#include "cure/layer/builds/source.h"

#include <string.h>

static void test_sources(void) {
  static const char *const safe[] = {
      "",
      "kernel void k(global int *p) { p[0] = __LINE__; }",
      "/* Copies must include this notice. */ // and include this\n#define included 1",
      "#define LONG 1 \\\n + 2\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n__kernel __global __FAST_RELAXED_MATH__",
      "#define JOIN(a, b) a##b\nint plasma, _x; printf(\"%d\\n\");",
  };
  static const char *const unsafe[] = {
      "#include \"a.h\"",
      " \t# \f include<a.h>",
      "%:include NAME",
      "?\?=include \"a.h\"",
      "#inc\\\nlude \"a.h\"",
      "#inc\\ \t\r\nlude \"a.h\"",
      "#inc\\\rlude \"a.h\"",
      "#inc?\?/\nlude \"a.h\"",
      "%\\\n:\\\ninclude \"a.h\"",
      "#/* one\n two */ /**/include \"a.h\"",
      "#/* one *\\\n/include \"a.h\"",
      "#\xc2\xa0include \"a.h\"",
      "#\\u00a0include \"a.h\"",
      "#include_next <a.h>",
      "#import \"a.h\"",
      "#embed \"a.bin\"",
      "#if __has_include(\"a.h\")",
      "#pragma GCC dependency \"a.h\"",
      "__TIME__",
      "__DA\\\nTE__",
      "// x\\ \n__TIMESTAMP__",
      "__FILE__",
      "JOIN(__TI, ME__)",
      "JOIN(_, _TIME__)",
      "asm(\".global .u32 counter;\");",
      "__asm__ volatile(\"\");",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(safe); i++) {
    if (!source_is_self_contained(safe[i], strlen(safe[i])))
      g_error("refused: %s", safe[i]);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(unsafe); i++) {
    if (source_is_self_contained(unsafe[i], strlen(unsafe[i])))
      g_error("accepted: %s", unsafe[i]);
  }
  g_assert_true(source_is_self_contained("int a;\0", 7));
  g_assert_false(source_is_self_contained("int a;\0b", 8));
}

static void test_options(void) {
  static const char *const safe[] = {
      NULL, "", "-D A=1 -DB -w -Werror", "-I /usr/include -I\"/a folder\"", "-cl-std=CL1.2 -cl-mad-enable",
  };
  static const struct {
    const char *options;
    AsideReason reason;
  } unsafe[] = {
      {"-include a.h", ASIDE_INCLUDES},
      {"-DA\t-imacros a.h", ASIDE_INCLUDES},
      {"-D \"A -include a.h\"", ASIDE_INCLUDES},
      {"\"-include\" a.h", ASIDE_INCLUDES},
      {"-Xclang -load", ASIDE_INCLUDES},
      {"@options.txt", ASIDE_INCLUDES},
      {"other.cl", ASIDE_INCLUDES},
      {"-DNOW=__TIME__", ASIDE_INCLUDES},
      {"-DNOW=__TI\"\"ME__", ASIDE_INCLUDES},
      {"-save-temps", ASIDE_INCLUDES},
      {"-cl-std=CL2.0", ASIDE_PROGRAM_STATE},
      {"-cl-std=CL1.2 -cl-s\"td\"=CL3.0", ASIDE_PROGRAM_STATE},
      {"-cl-std=CLC++", ASIDE_PROGRAM_STATE},
      {"-cl-take-global-address", ASIDE_PROGRAM_STATE},
  };
  AsideReason reason = ASIDE_COUNT;
  for (size_t i = 0; i < G_N_ELEMENTS(safe); i++) {
    if (!options_allow_sharing(safe[i], &reason))
      g_error("refused: %s", safe[i]);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(unsafe); i++) {
    if (options_allow_sharing(unsafe[i].options, &reason))
      g_error("accepted: %s", unsafe[i].options);
    g_assert_cmpint(reason, ==, unsafe[i].reason);
  }
  g_setenv("AMD_OCL_BUILD_OPTIONS_APPEND", "-include a.h", TRUE);
  g_assert_false(options_allow_sharing("", &reason));
  g_unsetenv("AMD_OCL_BUILD_OPTIONS_APPEND");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/builds/sources", test_sources);
  g_test_add_func("/builds/options", test_options);
  return g_test_run();
}
