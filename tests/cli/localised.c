/* Makes a `riffle` that has taken its numbers from the locale, as the window and many of the library's hosts do. */
#include <locale.h>
#include <stdlib.h>

__attribute__((constructor)) static void localise(void) {
  if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',')
    abort();
}
