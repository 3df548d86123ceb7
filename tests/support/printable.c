#include "support/printable.h"

#include <string.h>

static const char text[] = "é\t€\n𝄞\r\033]\177\302\205\233\342\202";
static const char shown[] = "é\t€\n𝄞\\u000d\\u001b]\\u007f\\u0085\\x9b\\xe2\\x82";

static void test_whole(void) {
  g_autofree char *printable = printable_dup(text);
  g_assert_cmpstr(printable, ==, shown);
}

static void test_cut_anywhere(void) {
  for (gsize cut = 0; cut <= strlen(text); cut++) {
    g_autoptr(GString) printable = g_string_new(NULL);
    gsize taken = printable_append(printable, text, cut, TRUE);
    printable_append(printable, text + taken, strlen(text) - taken, FALSE);
    g_assert_cmpstr(printable->str, ==, shown);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/printable/whole", test_whole);
  g_test_add_func("/printable/cut-anywhere", test_cut_anywhere);
  return g_test_run();
}
