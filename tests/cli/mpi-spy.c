/* Linked into a copy of riffle-mpi. Leaves a file for each way in which a rank has left the job. */
#include <glib.h>
#include <mpi.h>

int MPI_Finalize(void) {
  g_file_set_contents("called-finalize", "", 0, NULL);
  return PMPI_Finalize();
}

int MPI_Abort(MPI_Comm comm, int errorcode) {
  g_file_set_contents("called-abort", "", 0, NULL);
  /* This gives the other ranks time to reach MPI_Finalize, if nothing holds them back. */
  g_usleep(G_USEC_PER_SEC / 4);
  return PMPI_Abort(comm, errorcode);
}
