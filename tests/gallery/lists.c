/* Tables that hold each vector as a list in one cell. */
#include "files.h"

static void test_spellings(void) {
  static const float rows[] = {0.1F, -2, 1000, 0.25F, 1, 0};
  static const TextCase cases[] = {
      {"id,embedding\na,\"[0.1, -2, 1e3]\"\nb,\"[0.25, 1, 0]\"\n", "a|b"},
      {",id,tokens,embedding\n0,a,7,\"[0.1, -2.0, 1000.0]\"\n1,b,9,\"[0.25, 1.0, 0.0]\"\n", "a|b"},
      {",0\n0,\"[0.1, -2, 1e3]\"\n1,\"[0.25, 1, 0]\"\n", "0|1"},
      {"0\n\"[0.1, -2, 1e3]\"\n\"[0.25, 1, 0]\"\n"},
      {"7\t[0.1,-2,1000]\n8\t[0.25,1,0]\n", "7|8"},
      {"\"open\t{0.1,-2,1000}\nshut\"\t{0.25,1,0}\n", "\"open|shut\""},
      {"name,\"{0.1,-2,1000}\"\n#2,\"{0.25,1,0}\"\n", "name|#2"},
      {"[0.1, -2, 1e3]\n[0.25, 1, 0]\n"},
      {"a,[0.1, -2, 1e3],x\nb,[0.25, 1, 0],x\n", "a|b"},
      {"a [0.1 -2 1e3]\nb [0.25 1 0]\n", "a|b"},
      {"v;id\n[0.1, -2, 1e3];a\n[0.25, 1, 0];b\n", "a|b"},
      {"id,v,n\na,\"[ 1.0e-01 -2.0e+00\n  1.0e+03]\",1\nb,\"[0.25 1.   0.  ]\",2\n", "a|b"},
      {"id,v\n1,\"array([0.1,\n -2.,\n 1000.], dtype=float32)\"\n2,\"array([0.25, 1., 0.])\"\n", "1|2"},
      {"id,v\na,\"[np.float32(0.1), np.int64(-2), 1e3]\"\nb,\"[0.25, np.True_, False]\"\n", "a|b"},
      {"id,v\na,\"[[0.1, -2, 1e3]]\"\nb,\"(0.25, 1, 0)\"\n", "a|b"},
      {"Export\n\nid,v\na,\"[0.1, -2, 1e3]\"\n# note\n\nb,\"[0.25, 1, 0]\"\n", "a|b", "title"},
      {"id,v\n0123456789abcdef,\"[0.1, -2, 1e3]\"\nfedcba9876543210,\"[0.25, 1, 0]\"\n",
       "0123456789abcdef|fedcba9876543210"},
      {"n,box,v\na,\"[1, 2]\",\"[0.1, -2, 1e3]\"\nb,\"[3, 4]\",\"[0.25, 1, 0]\"\n", "a|b", .options = {.column = "V"}},
      {"a\t[0.1,-2,1000]\nb\t[0.25,1,0]\nc\tbroken\n", .options = {.id_column = "none", .has_limit = TRUE, .limit = 2}},
      /* The brackets here are no vectors. */
      {"name,x,y,z\n[1] Smith,0.1,-2,1e3\n[2020 trip],0.25,1,0\n", "[1] Smith|[2020 trip]"},
      {"[1, 2] Smith\t0.1\t-2\t1e3\n[3, 4] Jones\t0.25\t1\t0\n", "[1, 2] Smith|[3, 4] Jones"},
      {"\"(2020) trip,0.1,-2,1e3\nhome\",0.25,1,0\n", "\"(2020) trip|home\""},
      {"id,x,y,z\n\"[1, 2]\",0.1,-2,1e3\n\"[3, 4]\",0.25,1,0\n", "[1, 2]|[3, 4]"},
  };
  check_text_cases("lists.csv", cases, G_N_ELEMENTS(cases), "3 x float32", rows, sizeof rows);
}

static void test_refusals(void) {
  static const TextCase cases[] = {
      {"id,v\n1,[0.1 0.2 0.3 ... 0.7 0.8 0.9]\n", .refusal = "line 2: the list has '...'"},
      {"1\t[1,2]\n2\t[1,2,3]\n", .refusal = "line 2: the list has a length of 3, but the first has 2"},
      {"1\t[1,2]\n2\t[1]\n", .refusal = "line 2: the list has a length of 1"},
      {"1\t\\N\n2\t[1,2]\n3\t[1,2]\n", .refusal = "line 1: '\\N' is not a list"},
      {"id,v\na,\nb,\"[1, 2]\"\nc,\"[1, 2]\"\n", .refusal = "line 2: has no list"},
      {"1\t[1,2]\n2\t[]\n", .refusal = "line 2: the list is empty"},
      {"1\t[1,2]\n2\t[1,2\n", .refusal = "line 2: '[1,2' is not a list"},
      {"1\t{1,NULL}\n", .refusal = "'NULL', item 2 of the list, is not a plain number"},
      {"1\t[0.5;1.5]\n", .refusal = "'0.5;1.5', item 1"},
      {"1\t{{1,2},{3,4}}\n", .refusal = "a list of lists"},
      {"1\t{1:0.5,7:2}/100\n", .refusal = "sparsevec"},
      {"1\t[9007199254740993,1]\n", .refusal = "beyond 2^53"},
      {"1\t[0.5,1]\n", .refusal = "neither a bit nor a byte", .options = {.content = CONTENT_BITS}},
      {"a,b\n\"[1, 2]\",\"[3, 4]\"\n", .refusal = "column 1 (a), column 2 (b); choose one with --column"},
      {"md5,v\n0123456789abcdef,\"[0.5, 4]\"\n", .refusal = "has both hashes, in column 1 (md5), and lists"},
      {"x,y,z,tags\n0.5,1.5,2.5,\"[3, 4]\"\n", .refusal = "and 3 columns of numbers"},
  };
  check_text_cases("lists.csv", cases, G_N_ELEMENTS(cases), NULL, NULL, 0);
}

static void test_types(void) {
  static const double fine[] = {4200000.1, 0.1};
  static const TextCase doubles[] = {{"a\t[4200000.10,0.1]\n", "a"}};
  check_text_cases("lists.txt", doubles, G_N_ELEMENTS(doubles), "2 x float64", fine, sizeof fine);
  static const TextCase bits[] = {
      {"a,[ True False  True False False False False  True]\n", "a", .options = {.content = CONTENT_BITS}},
      {"a\t{1,-1,1,-1,-1,-1,-1,1}\n", "a", .options = {.content = CONTENT_BITS}},
      {"a\t[161]\n", "a", .options = {.content = CONTENT_BITS}},
      {"file,box,hash\na.jpg,\"[1, 2, 30, 40]\",a1\n", "a.jpg"},
  };
  check_text_cases("lists.txt", bits, G_N_ELEMENTS(bits), "8 bits", BYTES("\xa1"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/lists/spellings", test_spellings);
  g_test_add_func("/lists/refusals", test_refusals);
  g_test_add_func("/lists/types", test_types);
  return harness_run();
}
