#pragma once

#include "engine/scan/scanner.h"

/* Holds a program's answers on made-up records to a plain scan on the host. A wrong one is RIFFLE_ERROR_DEVICE. */
gboolean selftest_run(Scanner *scanner, const ScanProgram *program, GError **error);
