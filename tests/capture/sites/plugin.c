/* It is built twice. The two have the same code at the same offsets, but for the size of a frame, on other lines. */
#include "site-subject.h"

void plugin_write(const SiteTarget *target) {
  volatile char frame[FRAME_BYTES];
  frame[0] = 0;
#if FRAME_BYTES < 1000
  WRITE_HERE(target);
#else
  WRITE_HERE(target);
#endif
  frame[1] = frame[0];
}
