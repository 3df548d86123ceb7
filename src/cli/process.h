/* Runs one command of a program: signals, progress, the error message and the exit code. */
#pragma once

#include "cli/command.h"
#include "support/choices.h"

typedef struct {
  Choice choice;
  gboolean (*run)(Invocation *invocation, GError **error);
} Subcommand;

/* `commands` has rows of Subcommand. Returns the exit code. */
int process_run(const char *program, const Choices *commands, int argc, char **argv);
