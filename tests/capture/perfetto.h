#pragma once

/* Checks what Perfetto needs of a trace file: integer ids, times of three decimals, slices that nest on their track,
 * and flows that come in pairs, run forwards and end in slices. */
void assert_fit_for_perfetto(const char *path);
