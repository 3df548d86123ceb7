/* riffle-mpi: `riffle match`, with a share of the gallery on each rank. */
#include "cli/process.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  TAG_MESSAGE,
  TAG_FAILURE
};

static Ranks ranks;
static GCancellable *cancellable;

static void send_tagged(const void *message, gsize length, int tag) {
  MPI_Ssend(message, (int)length, MPI_BYTE, 0, tag, MPI_COMM_WORLD);
}

static void send_message(const void *message, gsize length) {
  send_tagged(message, length, TAG_MESSAGE);
}

/* The first byte is the error's code. */
static void send_failure(const GError *error) {
  int code = error->domain == RIFFLE_ERROR ? error->code : RIFFLE_ERROR_DEVICE;
  g_autofree char *message = g_strdup_printf("%c%s", '0' + code, error->message);
  send_tagged(message, strlen(message) + 1, TAG_FAILURE);
}

static GBytes *receive(guint rank, GError **error) {
  MPI_Status status;
  int arrived = 0, length = 0;
  /* When a rank dies, mpirun gives rank 0 only a moment to remove what it was writing. */
  while (!arrived) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    MPI_Iprobe((int)rank, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
  }
  MPI_Get_count(&status, MPI_BYTE, &length);
  g_autofree char *message = g_malloc((gsize)length + 1);
  MPI_Recv(message, length, MPI_BYTE, (int)rank, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (status.MPI_TAG == TAG_MESSAGE)
    return g_bytes_new_take(g_steal_pointer(&message), (gsize)length);
  g_set_error(error, RIFFLE_ERROR, message[0] - '0', "rank %u: %s", rank, message + 1);
  return NULL;
}

/* Only rank 0 reports a failure, once it has removed what it was writing. */
static gboolean command_match_in_ranks(Invocation *invocation, GError **error) {
  g_autoptr(GError) cause = NULL;
  invocation->ranks = &ranks;
  cancellable = invocation->cancellable;
  MPI_Barrier(MPI_COMM_WORLD);
  if (command_match(invocation, ranks.rank == 0 ? error : &cause))
    return TRUE;
  if (cause)
    send_failure(cause);
  return ranks.rank > 0;
}

/* At exit, since --help and some drivers leave that way. */
static void leave_ranks(int status, void *unused) {
  fflush(stdout);
  /* The others may be waiting for a rank that failed, and would never come to MPI_Finalize. */
  if (status != EXIT_SUCCESS && ranks.size > 1)
    MPI_Abort(MPI_COMM_WORLD, status);
  /* An abort that meets another rank in MPI_Finalize can crash or hang mpirun, so wait until all have succeeded. */
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

int main(int argc, char **argv) {
  static const Subcommand commands[] = {
      {{"match", "As riffle match, with a share of the gallery on each rank"}, command_match_in_ranks},
  };
  int threading = 0, rank = 0, size = 0, local_rank = 0, local_size = 0;
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  on_exit(leave_ranks, NULL);
  /* Only this thread calls MPI, but there are others. */
  if (threading < MPI_THREAD_FUNNELED) {
    command_say("riffle: this MPI library allows a process no threads; use one built with thread support");
    return EXIT_FAILURE;
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_size(machine, &local_size);
  MPI_Comm_free(&machine);
  ranks = (Ranks){.rank = (guint)rank,
                  .size = (guint)size,
                  .local_rank = (guint)local_rank,
                  .local_size = (guint)local_size,
                  .send = send_message,
                  .receive = receive};
  if (rank > 0 && !freopen("/dev/null", "w", stdout))
    return EXIT_FAILURE;
  return process_run("riffle-mpi", &(Choices)CHOICES("command", commands), argc, argv);
}
